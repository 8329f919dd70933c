#include "app/window/gui/splitters.hpp"

#include "app/window/gui/icons.hpp"

namespace hatviz {
namespace {

/// A window that is one button, over the docks. The caller ends it. Returns whether it was clicked.
bool begin_grip(Gui& gui, const std::string& name, const Gui::Area& area) {
  ImGui::SetNextWindowPos(area.low);
  ImGui::SetNextWindowSize(area.high - area.low);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(0, 0));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
  ImGui::Begin(name.c_str(), nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoFocusOnAppearing | ImGuiWindowFlags_NoNav);
  ImGui::PopStyleVar(2);
  const bool is_clicked = ImGui::InvisibleButton("grip", area.high - area.low);
  gui.mark(name);
  return is_clicked;
}

}  // namespace

std::optional<float> splitter(Gui& gui, const std::string& name, const Gui::Area& line) {
  const bool is_upright = line.width() == 0;
  const ImVec2 across = is_upright ? ImVec2(1, 0) : ImVec2(0, 1);
  begin_grip(gui, name, {line.low - across * gui.px(3), line.high + across * gui.px(3)});
  const bool is_held = ImGui::IsItemActive();
  if (is_held || ImGui::IsItemHovered()) {
    ImGui::GetWindowDrawList()->AddRectFilled(line.low - across * gui.px(1), line.high + across * gui.px(1),
                                              theme::kAccent);
    ImGui::SetMouseCursor(is_upright ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
  }
  gui.tooltip("Drag to resize");
  ImGui::End();
  if (!is_held || !ImGui::IsMouseDragging(ImGuiMouseButton_Left, 2)) return std::nullopt;
  return is_upright ? ImGui::GetMousePos().x : ImGui::GetMousePos().y;
}

bool fold_handle(Gui& gui, const std::string& name, ImVec2 root, float inwards, bool is_folded) {
  const ImVec2 size{gui.px(14), gui.px(36)};
  const ImVec2 low{inwards > 0 ? root.x : root.x - size.x, std::round(root.y - size.y / 2)};
  const bool is_clicked = begin_grip(gui, name, {low, low + size});
  ImGui::GetWindowDrawList()->AddRectFilled(
      low, low + size, theme::kPanel | IM_COL32_A_MASK, gui.px(6),
      inwards > 0 ? ImDrawFlags_RoundCornersRight : ImDrawFlags_RoundCornersLeft);
  draw_icon((inwards > 0) == is_folded ? Icon::chevron_right : Icon::chevron_left, low + size * 0.5F,
            gui.px(11), ImGui::IsItemHovered() ? theme::kText : theme::kDim);
  gui.tooltip(is_folded ? "Show this panel" : "Fold this panel away");
  ImGui::End();
  return is_clicked;
}

}  // namespace hatviz

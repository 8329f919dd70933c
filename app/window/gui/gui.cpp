#include "app/window/gui/gui.hpp"

#include <utility>

#include "app/window/gui/widgets.hpp"

namespace hatviz {

Gui::Gui() : context_(ImGui::CreateContext(), ImGui::DestroyContext) {
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.ConfigInputTextCursorBlink = false;  // blinking would keep an idle window awake
  io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
}

void Gui::begin_frame(Size framebuffer_size, float scale) {
  if (std::exchange(are_fonts_stale_, false) || scale != scale_) {
    fonts_ = theme::apply(scale, editor_zoom_);
    painter_.load_fonts();
    scale_ = scale;
  }
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {static_cast<float>(framebuffer_size.width), static_cast<float>(framebuffer_size.height)};
  io.DeltaTime = static_cast<float>(std::max(1e-3, std::exchange(since_frame_, {}).elapsed_ms()) / 1e3);
  wake_ms_ = INFINITY;
  closes_lists_ = false;
  marks_.clear();
  shown_tooltip_.clear();
  was_hovered_ = std::exchange(hovered_, {});
  if (was_hovered_ != used_) used_.clear();
  ImGui::NewFrame();
  io.WantTextInput |= std::exchange(keeps_keyboard_, false);
}

void Gui::set_editor_zoom(float zoom) {
  if (std::exchange(editor_zoom_, zoom) == zoom) return;
  are_fonts_stale_ = true;
  wake_in(0);
}

bool Gui::end_frame() {
  ImGui::Render();
  const ImDrawData& data = *ImGui::GetDrawData();
  std::string vertices;
  vertices.reserve(last_vertices_.size());
  for (int i = 0; i < data.CmdListsCount; ++i) {
    const ImVector<ImDrawVert>& list = data.CmdLists[i]->VtxBuffer;
    vertices.append(reinterpret_cast<const char*>(list.Data), static_cast<size_t>(list.size_in_bytes()));
  }
  vertices.swap(last_vertices_);
  return vertices != last_vertices_;
}

void Gui::tooltip(std::string_view text, std::string_view detail) {
  constexpr double kDelayMs = 450;
  if (text.empty() || !ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) || ImGui::IsAnyItemActive())
    return;
  hovered_ = text;
  if (ImGui::IsItemDeactivated()) used_ = text;  // it has just been used, and needs no explaining
  if (hovered_ == used_) return;
  if (hovered_ != was_hovered_) since_hover_.restart();
  if (const double wait_ms = kDelayMs - since_hover_.elapsed_ms(); wait_ms > 0) {
    wake_in(wait_ms);
    return;
  }
  shown_tooltip_ = text;
  const WithFont font(fonts_.text);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(px(10), px(7)));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, px(6));
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(px(300));
  label(text);
  if (!detail.empty()) label(detail, theme::kDim);
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
  ImGui::PopStyleVar(2);
}

void Gui::mark(std::string_view name) {
  if (ImGui::IsItemVisible()) marks_[std::string(name)] = {ImGui::GetItemRectMin(), ImGui::GetItemRectMax()};
}

}  // namespace hatviz

#include "app/window/finding/gallery_hint.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/window/actions.hpp"
#include "app/window/gui/widgets.hpp"

namespace hatviz::finding {

HintAnswer draw_gallery_hint(Gui& gui, const Gui::Area& picture) {
  const ActionInfo& action = info_of(Action::gallery);
  const auto marked = gui.marks().find(std::string(action.name));
  const bool has_button = marked != gui.marks().end();
  const ImVec2 tip = has_button ? ImVec2((marked->second.low.x + marked->second.high.x) / 2,
                                         marked->second.high.y + gui.px(3))
                                : ImVec2((picture.low.x + picture.high.x) / 2, picture.low.y + gui.px(56));
  const float width = gui.px(262);
  const float margin = gui.px(8);
  const float arrow = gui.px(8);
  const float left =
      std::max(margin, std::min(tip.x - gui.px(40), ImGui::GetIO().DisplaySize.x - width - margin));

  ImGui::PushStyleColor(ImGuiCol_WindowBg, theme::kPopup);
  ImGui::PushStyleColor(ImGuiCol_Border, theme::kAccent);
  const Card card("gallery hint", {{std::round(left), tip.y + arrow}, {}, width});
  ImGui::PopStyleColor(2);
  if (has_button) {
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    draw.PushClipRectFullScreen();
    draw.AddTriangleFilled(tip, tip + ImVec2(arrow, arrow), tip + ImVec2(-arrow, arrow), theme::kAccent);
    draw.PopClipRect();
  }
  paragraph(fmt::format("There is more to see. The gallery has every example and place; {} opens it.",
                        action.keys_label));
  gui.mark("gallery hint");
  ImGui::Spacing();
  const float half = half_width();
  const bool opens = button(gui, "Open the gallery", true, half + gui.px(16));
  ImGui::SameLine();
  const bool dismisses = button(gui, "Not now", false, half - gui.px(16));
  return opens ? HintAnswer::opens_gallery : dismisses ? HintAnswer::dismisses : HintAnswer::none;
}

}  // namespace hatviz::finding

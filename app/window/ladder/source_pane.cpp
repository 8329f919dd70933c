#include "app/window/ladder/source_pane.hpp"

#include <algorithm>

#include "app/window/gui/widgets.hpp"

namespace hatviz {

void SourcePane::open(const Ladder::Excerpt& excerpt) {
  const auto line_at = [&](size_t offset) {
    return 1 + static_cast<int>(std::ranges::count(excerpt.text.substr(0, offset), '\n'));
  };
  opened_ = excerpt.text.data() + excerpt.start;
  annotations_.first_highlighted = line_at(excerpt.start);
  annotations_.last_highlighted = line_at(excerpt.text.find("\n}\n", excerpt.start)) + 1;
  viewer_.emplace(remembered_, excerpt.text, editor::Language::cuda, editor::Access::read_only);
  viewer_->go_to_line(annotations_.first_highlighted, editor::Reveal::top);
}

void SourcePane::draw(Gui& gui, const KernelVariant& kernel, const Ladder::Excerpt& excerpt) {
  if (opened_ != excerpt.text.data() + excerpt.start) open(excerpt);
  const float side = ImGui::GetFrameHeight();
  ImGui::AlignTextToFramePadding();
  label(kernel.name, theme::kAccent);
  ImGui::SameLine();
  const float room = std::max(1.0F, ImGui::GetContentRegionAvail().x - side);
  ImGui::Dummy({room, side});
  draw_text(ImGui::GetItemRectMin() + ImVec2(0, ImGui::GetStyle().FramePadding.y), room, kernel.code.file(),
            theme::kDim);
  ImGui::SameLine(0, 0);
  if (icon_button(gui, "close source", Icon::close, {side, side})) is_shown = false;
  gui.tooltip("Close", "Ctrl+E");
  viewer_->draw(gui, "source: " + std::string(kernel.name), annotations_);
  viewer_->draw_tools(gui, "Read only");
}

void SourcePane::probe(std::map<std::string, Value>& facts) const {
  if (is_shown && viewer_) viewer_->probe(facts);
}

}  // namespace hatviz

#include "app/window/editor/scroller.hpp"

namespace hatviz::editor {

void Scroller::set_lengths(double whole, double shown) {
  whole_ = whole;
  shown_ = shown;
  move_to(start_);
}

void Scroller::bring_into_view(double from, double to) {
  move_to(std::min(from, std::max(start_, to - shown_)));
}

void Scroller::draw_bar(Gui& gui, std::string_view name, const Gui::Area& track) {
  const ImVec2 size = track.high - track.low;
  if (!has_more() || size.x < 1 || size.y < 1) return;
  const WithId id(name);
  ImGui::SetCursorScreenPos(track.low);
  ImGui::InvisibleButton("bar", size);
  gui.mark(name);

  const bool is_down = axis_ == Axis::down;
  const auto along = [&](ImVec2 point) { return is_down ? point.y : point.x; };
  const float length =
      std::max(std::min(gui.px(28), along(size) / 2), along(size) * static_cast<float>(shown_ / whole_));
  const double per_pixel = (whole_ - shown_) / std::max(1.0F, along(size) - length);
  const auto thumb = [&] { return static_cast<float>(start_ / per_pixel); };
  const float pointer = along(ImGui::GetMousePos() - track.low);
  if (ImGui::IsItemActivated())
    grip_ = pointer >= thumb() && pointer <= thumb() + length ? pointer - thumb() : length / 2;
  if (ImGui::IsItemActive()) move_to((pointer - grip_) * per_pixel);

  const ImVec2 low = track.low + (is_down ? ImVec2(0, thumb()) : ImVec2(thumb(), 0));
  const ImVec2 high = low + (is_down ? ImVec2(size.x, length) : ImVec2(length, size.y));
  const ImVec2 inset{gui.px(3), gui.px(3)};
  const bool is_lit = ImGui::IsItemActive() || ImGui::IsItemHovered();
  ImGui::GetWindowDrawList()->AddRectFilled(low + inset, high - inset, is_lit ? theme::kDim : theme::kFaint,
                                            inset.x);
}

}  // namespace hatviz::editor

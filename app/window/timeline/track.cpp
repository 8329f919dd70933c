#include "app/window/timeline/track.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace hatviz {
namespace {

/// Seconds along the track. It is longer than the film, so that the last mark can be dragged further.
struct Ruler {
  float left;
  float width;
  double span;

  float x_of(double moment) const { return std::round(left + width * static_cast<float>(moment / span)); }
  /// Rounded to what the pointer can mean.
  double moment_at(float x) const {
    const double grain = std::pow(10, std::floor(std::log10(span / 50)));
    return std::round((x - left) / width * span / grain) * grain;
  }
};

void draw_ticks(Gui& gui, const Ruler& ruler, float top) {
  const WithFont font(gui.fonts().small);
  const double least = ruler.span * gui.px(56) / ruler.width;
  const double decade = std::pow(10, std::floor(std::log10(least)));
  const double step = decade * (least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
  for (int i = 0; i * step < ruler.span; ++i) {
    const float x = ruler.x_of(i * step);
    const std::string text = fmt::format("{:g} s", i * step);
    ImGui::GetWindowDrawList()->AddRectFilled({x, top + gui.px(3)}, {x + gui.px(1), top + gui.px(15)},
                                              theme::kLine);
    if (x + gui.px(4) + width_of(text) < ruler.left + ruler.width)
      draw_text({x + gui.px(4), top}, FLT_MAX, text, theme::kFaint);
  }
}

/// As thick as the film is fast there.
void draw_step(Gui& gui, float from, float to, float middle, Ease ease, ImU32 colour) {
  const float ramp = std::round((to - from) / 3);
  const auto half = [&](bool is_slow) { return gui.px(is_slow ? 1 : 4); };
  const float first = half(ease == Ease::in || ease == Ease::in_out);
  const float last = half(ease == Ease::out || ease == Ease::in_out);
  const float full = half(false);
  const std::array<ImVec2, 8> outline{{{from, middle - first},
                                       {from + ramp, middle - full},
                                       {to - ramp, middle - full},
                                       {to, middle - last},
                                       {to, middle + last},
                                       {to - ramp, middle + full},
                                       {from + ramp, middle + full},
                                       {from, middle + first}}};
  ImGui::GetWindowDrawList()->AddConvexPolyFilled(outline.data(), static_cast<int>(outline.size()), colour);
}

void draw_mark(ImVec2 centre, float radius, ImU32 colour) {
  ImGui::GetWindowDrawList()->AddQuadFilled(centre - ImVec2(0, radius), centre + ImVec2(radius, 0),
                                            centre + ImVec2(0, radius), centre - ImVec2(radius, 0), colour);
}

}  // namespace

Track::Use Track::draw(Gui& gui, const Storyboard& board, const std::vector<double>& moments,
                       std::optional<size_t> chosen, double playhead) {
  const ImVec2 low = ImGui::GetCursorScreenPos();
  const ImVec2 size{std::max(gui.px(40), ImGui::GetContentRegionAvail().x), gui.px(40)};
  const float reach = gui.px(9);
  const float middle = low.y + gui.px(28);
  const Ruler ruler{low.x + reach, size.x - 2 * reach,
                    std::max(1.1 * moments.back(), moments.size() > 1 ? 0.01 : 5)};
  const auto shown = [&](size_t i) {
    return ruler.x_of(drag_ && drag_->index == i ? drag_->moment : moments[i]);
  };
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(low, low + size, theme::kWell, gui.px(5));
  draw_ticks(gui, ruler, low.y);
  for (size_t i = 1; i < moments.size(); ++i) {
    const bool is_way_back = i == board.keyframes.size();
    draw_step(gui, std::min(shown(i - 1), shown(i)), std::max(shown(i - 1), shown(i)), middle,
              is_way_back ? Ease::in_out : board.keyframes[i].ease,
              is_way_back ? theme::kHover : IM_COL32(250, 186, 76, i == chosen ? 140 : 70));
  }
  const float head = ruler.x_of(playhead);
  draw.AddRectFilled({head - gui.px(1), low.y}, {head + gui.px(1), low.y + size.y}, theme::kPresent);

  // The marks come before the track, which would otherwise take their clicks.
  Use use;
  for (size_t i = 0; i < board.keyframes.size(); ++i) {
    const std::string name = fmt::format("keyframe {}", i + 1);
    ImGui::SetCursorScreenPos({shown(i) - reach, middle - reach});
    ImGui::InvisibleButton(name.c_str(), {2 * reach, 2 * reach});
    gui.mark(name);
    if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left, gui.px(3)))
      drag_ = {i, ruler.moment_at(ImGui::GetMousePos().x)};
    if (ImGui::IsItemDeactivated() && !drag_) use.clicked = i;
    const bool is_lit = ImGui::IsItemHovered() || ImGui::IsItemActive();
    draw_mark({shown(i), middle}, gui.px(9), theme::kPanel);
    draw_mark({shown(i), middle}, gui.px(7),
              i == chosen ? theme::kAccent
              : is_lit    ? theme::kText
                          : theme::kDim);
    if (is_lit)
      gui.tooltip(fmt::format("{:.4g} s: {}", moments[i],
                              board.example->navigator->name_view(board.keyframes[i].params)),
                  "Click to go there, or drag to move it");
  }
  if (!ImGui::IsMouseDown(ImGuiMouseButton_Left)) use.moved = std::exchange(drag_, std::nullopt);
  if (use.moved && use.moved->index >= board.keyframes.size()) use.moved.reset();  // undone during the drag
  ImGui::SetCursorScreenPos(low);
  ImGui::InvisibleButton("track", size);
  gui.mark("track");
  if (ImGui::IsItemActive())
    use.scrubbed = std::clamp(ruler.moment_at(ImGui::GetMousePos().x), 0.0, moments.back());
  return use;
}

}  // namespace hatviz

#include "app/window/gui/icons.hpp"

#include <numbers>
#include <vector>

namespace hatviz {
namespace {

/// Points on a grid from −8 to 8, with y down. A stroke that ends where it began is closed.
using Stroke = std::vector<ImVec2>;

Stroke arc(ImVec2 centre, float radius, int from_degrees, int to_degrees, const Stroke& then = {}) {
  constexpr int kSteps = 16;
  Stroke stroke;
  for (int i = 0; i <= kSteps; ++i) {
    const int sixteenths = from_degrees * (kSteps - i) + to_degrees * i;
    const float angle =
        static_cast<float>(sixteenths % (360 * kSteps)) / kSteps * std::numbers::pi_v<float> / 180;
    stroke.push_back(centre + ImVec2(std::cos(angle), std::sin(angle)) * radius);
  }
  stroke.insert(stroke.end(), then.begin(), then.end());
  return stroke;
}

Stroke box(float right, float bottom) {
  return {{-right, -bottom}, {right, -bottom}, {right, bottom}, {-right, bottom}, {-right, -bottom}};
}

const std::vector<Stroke>& strokes_of(Icon icon) {
  // clang-format off
  static const std::map<Icon, std::vector<Stroke>> table{
      {Icon::undo, {{{-3, -6.5}, {-6.5, -3}, {-3, 0.5}}, {{-6, -3}, {2, -3}}, arc({2, 1.5}, 4.5, -90, 90, {{-2, 6}})}},
      {Icon::redo, {{{3, -6.5}, {6.5, -3}, {3, 0.5}}, {{6, -3}, {-2, -3}}, arc({-2, 1.5}, 4.5, 270, 90, {{2, 6}})}},
      {Icon::pause, {{{-3, -6}, {-3, 6}}, {{3, -6}, {3, 6}}}},
      {Icon::play, {{{-4, -6}, {6, 0}, {-4, 6}, {-4, -6}}}},
      {Icon::step, {{{-5, -6}, {2.5, 0}, {-5, 6}, {-5, -6}}, {{6, -6}, {6, 6}}}},
      {Icon::rewind, {{{5, -6}, {-2.5, 0}, {5, 6}, {5, -6}}, {{-6, -6}, {-6, 6}}}},
      {Icon::home, {{{0, -7}, {6, -1.5}, {6, 6}, {2, 6}, {2, 1}, {-2, 1}, {-2, 6}, {-6, 6}, {-6, -1.5}, {0, -7}}}},
      {Icon::revert, {arc({0, 0}, 6, 160, -150), {{-6, -7}, {-6, -2.5}, {-1.5, -2.5}}}},
      {Icon::folder, {{{-7, -6}, {-2, -6}, {0, -3.5}, {7, -3.5}, {7, 6}, {-7, 6}, {-7, -6}}}},
      {Icon::file, {{{-5, -7}, {1, -7}, {5, -3}, {5, 7}, {-5, 7}, {-5, -7}}}},
      {Icon::camera, {{{-7, -4}, {-4, -4}, {-2.5, -6}, {2.5, -6}, {4, -4}, {7, -4}, {7, 6}, {-7, 6}, {-7, -4}},
                      arc({0, 0.75}, 2.5, 0, 360)}},
      {Icon::record, {arc({0, 0}, 6.5, 0, 360), arc({0, 0}, 2.25, 0, 360), arc({0, 0}, 1, 0, 360)}},
      {Icon::stop, {box(5, 5), box(3.75, 3.75), box(2.5, 2.5), box(1.25, 1.25), {{-1, 0}, {1, 0}}}},
      {Icon::terminal, {{{-6.5, -5}, {-1.5, 0}, {-6.5, 5}}, {{0.5, 5}, {7, 5}}}},
      {Icon::panels, {box(7, 6), {{-2, -6}, {-2, 6}}}},
      {Icon::expand, {{{-6, -2}, {-6, -6}, {-2, -6}}, {{6, -2}, {6, -6}, {2, -6}}, {{-6, 2}, {-6, 6}, {-2, 6}},
                      {{6, 2}, {6, 6}, {2, 6}}}},
      {Icon::help, {arc({0, -3}, 3.5, 180, 410, {{0, 1.25}, {0, 3}}), {{0, 5}, {0, 7}}}},
      {Icon::bookmark, {{{-5, -7}, {5, -7}, {5, 6.5}, {0, 2.5}, {-5, 6.5}, {-5, -7}}}},
      {Icon::close, {{{-5, -5}, {5, 5}}, {{5, -5}, {-5, 5}}}},
      {Icon::chevron_down, {{{-5, -2.5}, {0, 2.5}, {5, -2.5}}}},
      {Icon::chevron_left, {{{2.5, -5}, {-2.5, 0}, {2.5, 5}}}},
      {Icon::chevron_right, {{{-2.5, -5}, {2.5, 0}, {-2.5, 5}}}},
      {Icon::warning, {arc({0, 0}, 7, 0, 360), {{0, -4}, {0, 1}}, {{0, 2.5}, {0, 4.25}}}},
      {Icon::gallery, {box(6.5, 6.5), {{0, -6.5}, {0, 6.5}}, {{-6.5, 0}, {6.5, 0}}}},
      {Icon::search, {arc({-1.5, -1.5}, 5, 0, 360), {{2, 2}, {7, 7}}}},
      {Icon::share, {{{-6, 1}, {-6, 6.5}, {6, 6.5}, {6, 1}}, {{0, 2.5}, {0, -6.5}}, {{-3.5, -3.5}, {0, -7}, {3.5, -3.5}}}},
      {Icon::film, {box(7, 6), {{-3.5, -6}, {-3.5, 6}}, {{3.5, -6}, {3.5, 6}}, {{-7, 0}, {-3.5, 0}}, {{3.5, 0}, {7, 0}}}},
      {Icon::loop, {{{-6, 0}, {-6, -4}, {6, -4}}, {{3, -7}, {6, -4}, {3, -1}}, {{6, 0}, {6, 4}, {-6, 4}}, {{-3, 1}, {-6, 4}, {-3, 7}}}},
      {Icon::plus, {{{-5.5, 0}, {5.5, 0}}, {{0, -5.5}, {0, 5.5}}}},
      {Icon::minus, {{{-5.5, 0}, {5.5, 0}}}},
      {Icon::wrap, {{{-7, -5.5}, {7, -5.5}}, {{-7, -0.5}, {4, -0.5}}, arc({4, 2.25}, 2.75, -90, 90, {{-1, 5}}),
                    {{1.5, 2.25}, {-1.25, 5}, {1.5, 7.75}}, {{-7, 5}, {-4, 5}}}},
      {Icon::letter_case, {{{-8.5, 5.5}, {-4.5, -5.5}, {-0.5, 5.5}}, {{-7, 2}, {-2, 2}}, arc({5, 2.25}, 3, 0, 360), {{8, -1.5}, {8, 5.5}}}},
      {Icon::check, {{{-6, 0.5}, {-2, 4.5}, {6, -4.5}}}},
      {Icon::bin, {{{-6.5, -4}, {6.5, -4}}, {{-2.5, -4}, {-2.5, -7}, {2.5, -7}, {2.5, -4}}, {{-5, -4}, {-4, 7}, {4, 7}, {5, -4}}}},
      {Icon::swap, {{{-6.5, -3}, {6, -3}}, {{3, -6}, {6, -3}, {3, 0}}, {{6.5, 3.5}, {-6, 3.5}}, {{-3, 0.5}, {-6, 3.5}, {-3, 6.5}}}},
      {Icon::code, {{{-2.5, -5}, {-7, 0}, {-2.5, 5}}, {{2.5, -5}, {7, 0}, {2.5, 5}}}},
  };
  // clang-format on
  return table.at(icon);
}

}  // namespace

void draw_icon(Icon icon, ImVec2 centre, float size, ImU32 colour) {
  for (Stroke stroke : strokes_of(icon)) {
    const bool closed = stroke.front().x == stroke.back().x && stroke.front().y == stroke.back().y;
    if (closed) stroke.pop_back();
    for (ImVec2& point : stroke) point = centre + point * (size / 16);
    ImGui::GetWindowDrawList()->AddPolyline(stroke.data(), static_cast<int>(stroke.size()), colour,
                                            closed ? ImDrawFlags_Closed : 0, std::max(1.25F, size / 11));
  }
}

}  // namespace hatviz

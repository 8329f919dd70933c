#include "app/window/arrangement.hpp"

#include <algorithm>

namespace hatviz {
namespace {

constexpr float kTopHeight = 42;
constexpr float kStatusHeight = 26;
constexpr float kSheetWidth = 328;
constexpr float kLeastPictureSide = 96;
// The least sizes of the window for panels at all, for a column beside the sheet, and for two columns.
constexpr Size kPanelsFrom{340, 200};
constexpr float kSheetAndColumnFrom = 1100;
constexpr float kTwoColumnsFrom = 1200;
constexpr float kPaneBesideFrom = 700;  ///< of what it and the picture have together

/// Takes strips from the sides of an area, and always leaves room for a picture.
class Cutter {
 public:
  Cutter(Gui::Area& rest, float least) : rest_(rest), least_(least) {}

  Gui::Area top(float height) { return from_low(&ImVec2::y, height); }
  Gui::Area bottom(float height) { return from_high(&ImVec2::y, height); }
  Gui::Area left(float width) { return from_low(&ImVec2::x, width); }
  Gui::Area right(float width) { return from_high(&ImVec2::x, width); }

 private:
  using Axis = float ImVec2::*;

  float fitted(Axis axis, float length) const {
    return std::max(0.0F, std::min(std::round(length), rest_.high.*axis - rest_.low.*axis - least_));
  }
  Gui::Area from_low(Axis axis, float length) {
    Gui::Area strip = rest_;
    strip.high.*axis = rest_.low.*axis += fitted(axis, length);
    return strip;
  }
  Gui::Area from_high(Axis axis, float length) {
    Gui::Area strip = rest_;
    strip.low.*axis = rest_.high.*axis -= fitted(axis, length);
    return strip;
  }

  Gui::Area& rest_;
  float least_;
};

Gui::Area framed(const Gui::Area& stage, Size shape, float margin) {
  const ImVec2 wanted{static_cast<float>(shape.width), static_cast<float>(shape.height)};
  const float factor =
      std::min((stage.width() - 2 * margin) / wanted.x, (stage.height() - 2 * margin) / wanted.y);
  const ImVec2 size{std::max(1.0F, std::round(wanted.x * factor)),
                    std::max(1.0F, std::round(wanted.y * factor))};
  const ImVec2 low =
      stage.low + ImVec2(std::floor((stage.width() - size.x) / 2), std::floor((stage.height() - size.y) / 2));
  return {low, low + size};
}

}  // namespace

Arrangement arrange(const LayoutWishes& wishes) {
  const float scale = wishes.scale;
  const ImVec2 size{static_cast<float>(wishes.window.width), static_cast<float>(wishes.window.height)};
  Arrangement parts{.stage = {{0, 0}, size}, .picture = {{0, 0}, size}};
  if (!wishes.shows_panels || size.x < kPanelsFrom.width * scale || size.y < kPanelsFrom.height * scale)
    return parts;

  Cutter cut(parts.stage, std::round(kLeastPictureSide * scale));
  const auto column = [&](float width) {
    return width > 0 ? std::clamp(width, kNarrowestColumn, kWidestColumn) * scale : 0;
  };
  parts.top = cut.top(kTopHeight * scale);
  parts.status = cut.bottom(kStatusHeight * scale);
  if (wishes.has_sheet) parts.sheet = cut.right(kSheetWidth * scale);
  if (!wishes.has_sheet || size.x >= kSheetAndColumnFrom * scale)
    parts.left = cut.left(column(wishes.left_width));
  if (wishes.pane_share && !wishes.has_sheet) {
    const float share = std::clamp(*wishes.pane_share, 0.25F, 0.8F);
    parts.pane_is_below = parts.stage.width() < kPaneBesideFrom * scale;
    parts.pane = parts.pane_is_below ? cut.bottom(share * parts.stage.height())
                                     : cut.right(share * parts.stage.width());
  } else if (!wishes.has_sheet && size.x >= kTwoColumnsFrom * scale) {
    parts.right = cut.right(column(wishes.right_width));
  }
  if (wishes.bottom_height > 0) parts.bottom = cut.bottom(wishes.bottom_height * scale);
  parts.picture = wishes.frame.empty() ? parts.stage : framed(parts.stage, wishes.frame, 24 * scale);
  return parts;
}

}  // namespace hatviz

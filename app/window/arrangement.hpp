// Divides the window between the panels and the picture, so that none covers another.
#pragma once

#include <optional>

#include "app/window/gui/gui.hpp"

namespace hatviz {

/// Lengths are for a scale of 1.
struct LayoutWishes {
  Size window;
  float scale = 1;
  bool shows_panels = true;
  float left_width = 0;  ///< 0 if it is folded away
  float right_width = 0;
  std::optional<float> pane_share{};  ///< of what it and the picture have together
  bool has_sheet = false;
  float bottom_height = 0;
  Size frame{};  ///< the picture's shape, unless it is empty
};

/// In whole pixels. A panel that is folded away has no width.
struct Arrangement {
  std::optional<Gui::Area> top{};
  std::optional<Gui::Area> status{};
  std::optional<Gui::Area> left{};
  std::optional<Gui::Area> right{};  ///< without it, its contents are tabs on the left
  std::optional<Gui::Area> pane{};
  std::optional<Gui::Area> sheet{};
  std::optional<Gui::Area> bottom{};
  bool pane_is_below = false;
  Gui::Area stage{};    ///< what the panels leave
  Gui::Area picture{};  ///< all of that, or a frame within it
};

constexpr float kNarrowestColumn = 240;
constexpr float kWidestColumn = 560;

Arrangement arrange(const LayoutWishes& wishes);

}  // namespace hatviz

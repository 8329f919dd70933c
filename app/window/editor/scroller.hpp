// How far a view has scrolled along one axis, in rows or columns, and the bar that shows it.
#pragma once

#include <algorithm>

#include "app/window/gui/gui.hpp"

namespace hatviz::editor {

class Scroller {
 public:
  enum class Axis { across, down };

  explicit Scroller(Axis axis) : axis_(axis) {}

  /// The length of the whole, and of the part in view.
  void set_lengths(double whole, double shown);
  double shown() const { return shown_; }
  bool has_more() const { return whole_ > shown_; }

  double start() const { return start_; }
  void move_to(double start) { start_ = std::clamp(start, 0.0, std::max(0.0, whole_ - shown_)); }
  void move_by(double distance) { move_to(start_ + distance); }
  /// Moves no more than it must. If the range is too long, its start is what shows.
  void bring_into_view(double from, double to);

  /// Draws nothing if all is in view.
  void draw_bar(Gui& gui, std::string_view name, const Gui::Area& track);

 private:
  Axis axis_;
  double whole_ = 0;
  double shown_ = 0;
  double start_ = 0;
  float grip_ = 0;  ///< where the pointer holds the thumb, in pixels from its start
};

}  // namespace hatviz::editor

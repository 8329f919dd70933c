// The timeline's track: a ruler, a mark for each keyframe, and the playhead.
#pragma once

#include "app/window/gui/widgets.hpp"
#include "app/window/storyboard.hpp"

namespace hatviz {

class Track {
 public:
  struct Move {
    size_t index;
    double moment;
  };
  /// What the user did.
  struct Use {
    std::optional<double> scrubbed{};
    std::optional<size_t> clicked{};
    std::optional<Move> moved{};  ///< once the mark is let go
  };

  Use draw(Gui& gui, const Storyboard& board, const std::vector<double>& moments,
           std::optional<size_t> chosen, double playhead);

 private:
  std::optional<Move> drag_;
};

}  // namespace hatviz

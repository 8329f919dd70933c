// The controls on the edges of docked panels.
#pragma once

#include <optional>

#include "app/window/gui/gui.hpp"

namespace hatviz {

/// A line that is upright or level. While it is dragged, gives the x or y to which it should move.
std::optional<float> splitter(Gui& gui, const std::string& name, const Gui::Area& line);
/// A tab on a column's edge, which sticks out to the right if `inwards` is positive. True when clicked.
bool fold_handle(Gui& gui, const std::string& name, ImVec2 root, float inwards, bool is_folded);

}  // namespace hatviz

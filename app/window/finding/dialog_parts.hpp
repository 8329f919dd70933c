// What the gallery, the palette and the Open dialog share.
#pragma once

#include <initializer_list>
#include <string_view>
#include <utility>

#include "app/window/gui/gui.hpp"

namespace hatviz::finding {

/// Of a GLFW key.
bool is_enter(int key);

/// The height for a Dialog's list, which begins at the cursor: `most`, or less if the window would not hold
/// that and `below` more. Both are at a scale of 1.
float list_height(const Gui& gui, float most, float below);

/// A key's name in a small box, whose right edge and middle are at `end`. Returns its width.
float draw_key_cap(const Gui& gui, ImVec2 end, std::string_view keys);
/// A line of keys, each with what it does.
void key_legend(const Gui& gui, std::initializer_list<std::pair<std::string_view, std::string_view>> keys);

/// In the middle of the last item, such as a list with nothing in it.
void draw_over_item(std::string_view text);

}  // namespace hatviz::finding

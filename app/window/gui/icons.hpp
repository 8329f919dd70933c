// Line icons, drawn as strokes so that they are sharp at any scale.
#pragma once

#include "app/window/gui/gui.hpp"

namespace hatviz {

// clang-format off
enum class Icon {
  undo, redo, pause, play, step, rewind, home, revert, folder, file, camera, terminal, panels, expand, help, bookmark, close,
  chevron_down, chevron_left, chevron_right, warning, record, stop, gallery, search, share, film, loop, plus, check, code,
  minus, wrap, letter_case, bin, swap,
};
// clang-format on

/// Into the current window, in a square of `size` pixels.
void draw_icon(Icon icon, ImVec2 centre, float size, ImU32 colour);

}  // namespace hatviz

// Everything that a key or a toolbar button does. One table serves the keys, the tooltips and the help
// overlay.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "app/window/gui/input.hpp"

namespace hatviz {

// clang-format off
enum class Action {
  undo, redo, pause, reset, open, screenshot, editor, save_code, copy_command, bookmark, panels, full_screen, help, quit, dismiss,
  step, rewind, previous, next, preview, pick, find, dive, record, keyframe, zoom_in, zoom_out, left, right, up, down,
  gallery, palette, export_work, timeline, play_film, delete_keyframe, kernels, overlay, pin,
};
// clang-format on

struct ActionInfo {
  Action action;
  std::string_view name;  ///< of its widget
  std::string_view description;
  std::string_view keys_label;  ///< empty if another row of the help covers it
  std::vector<Keystroke> keys;
  bool repeats = false;
  bool is_optional = false;  ///< the help lists it only for an example that has it
};

std::span<const ActionInfo> actions();
const ActionInfo& info_of(Action action);
/// Without Ctrl, and neither Escape nor a function key.
bool is_plain(const Keystroke& keystroke);
std::optional<Action> action_for(const Keystroke& keystroke);

}  // namespace hatviz

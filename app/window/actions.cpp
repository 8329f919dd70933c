#include "app/window/actions.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>

namespace hatviz {

std::span<const ActionInfo> actions() {
  // clang-format off
  static const std::vector<ActionInfo> table{
      {Action::left, "left", "Move", "Arrows", {{GLFW_KEY_LEFT}}, true},
      {Action::right, "right", "", "", {{GLFW_KEY_RIGHT}}, true},
      {Action::up, "up", "", "", {{GLFW_KEY_UP}}, true},
      {Action::down, "down", "", "", {{GLFW_KEY_DOWN}}, true},
      {Action::zoom_in, "zoom in", "Zoom in and out", "+  -", {{kTyped + '+'}, {kTyped + '='}}, true},
      {Action::zoom_out, "zoom out", "", "", {{kTyped + '-'}}, true},
      {Action::pick, "pick", "As a right click", "J", {{'J'}}},
      {Action::find, "find", "", "M", {{'M'}}, false, true},
      {Action::dive, "dive", "", "A", {{'A'}}, false, true},
      {Action::preview, "preview", "Show or hide the preview", "P", {{'P'}}},
      {Action::undo, "undo", "Undo", "Ctrl+Z", {{'Z', true}}, true},
      {Action::redo, "redo", "Redo", "Ctrl+Y", {{'Y', true}, {'Z', true, true}}, true},
      {Action::reset, "reset", "Reset every parameter", "R", {{'R'}, {GLFW_KEY_HOME}}},
      {Action::pause, "pause", "Pause or resume", "Space", {{' '}}},
      {Action::step, "step", "Take one step", ".", {{kTyped + '.'}}, true, true},
      {Action::rewind, "rewind", "Start again", "Backspace", {{GLFW_KEY_BACKSPACE}}, false, true},
      {Action::previous, "previous", "The photo before", "Page Up", {{GLFW_KEY_PAGE_UP}, {kTyped + '['}}, true, true},
      {Action::next, "next", "The next photo", "Page Down", {{GLFW_KEY_PAGE_DOWN}, {kTyped + ']'}}, true, true},
      {Action::bookmark, "bookmark", "Bookmark this view", "B", {{'B'}}},
      {Action::gallery, "gallery", "Show the gallery", "G", {{'G'}, {GLFW_KEY_F2}}},
      {Action::palette, "commands", "Find an action, parameter or place", "Ctrl+P", {{'P', true}}},
      {Action::export_work, "export", "Export", "X", {{'X'}, {GLFW_KEY_F3}}},
      {Action::open, "open", "Open a file", "Ctrl+O", {{'O', true}}},
      {Action::screenshot, "screenshot", "Save a screenshot", "S", {{'S'}, {GLFW_KEY_F12}}},
      {Action::record, "record", "Start or stop a video", "V", {{'V'}}},
      {Action::keyframe, "keyframe", "Add a keyframe to a film", "K", {{'K'}}, false, true},
      {Action::delete_keyframe, "delete keyframe", "Delete the chosen keyframe", "Delete", {{GLFW_KEY_DELETE}}, false, true},
      {Action::timeline, "timeline", "Show or hide the timeline", "T", {{'T'}}, false, true},
      {Action::play_film, "play film", "Play or stop the film", "L", {{'L'}}, false, true},
      {Action::editor, "editor", "Show or hide the code", "Ctrl+E", {{'E', true}, {'E'}}, false, true},
      {Action::kernels, "kernels", "Show or hide the running kernel", "I", {{'I'}}},
      {Action::overlay, "next overlay", "Show the next overlay", "O", {{'O'}}},
      {Action::pin, "pin", "Pin this result, to compare", "C", {{'C'}}},
      {Action::save_code, "save code", "Save the code", "Ctrl+S", {{'S', true}}, false, true},
      {Action::copy_command, "copy", "Copy as command", "Ctrl+C", {{'C', true}}},
      {Action::panels, "panels", "Hide or show the panels", "H", {{'H'}}},
      {Action::full_screen, "full screen", "Full screen", "F", {{'F'}, {GLFW_KEY_F11}}},
      {Action::help, "help", "Help", "F1", {{GLFW_KEY_F1}, {kTyped + '?'}}},
      {Action::dismiss, "dismiss", "Close, or leave full screen", "Esc", {{GLFW_KEY_ESCAPE}}},
      {Action::quit, "quit", "Quit", "Ctrl+Q", {{'Q', true}}},
  };
  // clang-format on
  return table;
}

const ActionInfo& info_of(Action action) {
  return *std::find_if(actions().begin(), actions().end(),
                       [&](const ActionInfo& info) { return info.action == action; });
}

bool is_plain(const Keystroke& keystroke) {
  return !keystroke.control && keystroke.key != GLFW_KEY_ESCAPE &&
         (keystroke.key < GLFW_KEY_F1 || keystroke.key > GLFW_KEY_F12);
}

std::optional<Action> action_for(const Keystroke& keystroke) {
  for (const ActionInfo& info : actions()) {
    for (const Keystroke& key : info.keys) {
      const bool matches = key.key == keystroke.key && key.control == keystroke.control &&
                           (!key.control || key.shift == keystroke.shift);
      if (matches && (info.repeats || !keystroke.is_repeat)) return info.action;
    }
  }
  return std::nullopt;
}

}  // namespace hatviz

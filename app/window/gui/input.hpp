// Input events, queued so that each reaches Dear ImGui in order however slowly frames are drawn.
// Debian ships ImGui's own GLFW back end only under /usr/share/doc, which container images leave out.
#pragma once

#include <deque>
#include <vector>

#include "support/geometry.hpp"

namespace hatviz {

/// Added to a character that was typed, whichever keys it took, to tell it from a GLFW key code.
constexpr int kTyped = 1 << 24;

struct Keystroke {
  int key;  ///< a GLFW code, or kTyped + a character
  bool control = false;
  bool shift = false;
  bool is_repeat = false;
};

struct InputEvent {
  enum class Kind { move, leave, wheel, button, key, text };

  Kind kind;
  Point point{};  ///< in framebuffer pixels; for the wheel, notches
  int code = 0;   ///< a GLFW button or key, or a character
  int action = 0;
  int modifiers = 0;
};

class InputQueue {
 public:
  void push(const InputEvent& event) { events_.push_back(event); }
  bool empty() const { return events_.empty(); }

  /// Gives ImGui as many events as one frame can take without losing their order, and returns the keystrokes.
  std::vector<Keystroke> feed();
  /// The presses and releases among the events last fed.
  const std::vector<InputEvent>& fed_keys() const { return fed_keys_; }

 private:
  std::deque<InputEvent> events_;
  std::vector<InputEvent> fed_keys_;
  int held_modifiers_ = 0;  ///< which GLFW does not report with a turn of the wheel
};

/// As ImGui sees it in this frame.
bool is_enter_down();
bool is_escape_down();

}  // namespace hatviz

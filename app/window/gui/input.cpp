#include "app/window/gui/input.hpp"

#include <GLFW/glfw3.h>
#include <imgui.h>

#include <map>

namespace hatviz {
namespace {

using Kind = InputEvent::Kind;

/// The keys that a text field uses.
const std::map<int, ImGuiKey>& editing_keys() {
  // clang-format off
  static const std::map<int, ImGuiKey> keys{
      {GLFW_KEY_TAB, ImGuiKey_Tab}, {GLFW_KEY_LEFT, ImGuiKey_LeftArrow}, {GLFW_KEY_RIGHT, ImGuiKey_RightArrow},
      {GLFW_KEY_HOME, ImGuiKey_Home}, {GLFW_KEY_END, ImGuiKey_End}, {GLFW_KEY_INSERT, ImGuiKey_Insert},
      {GLFW_KEY_DELETE, ImGuiKey_Delete}, {GLFW_KEY_BACKSPACE, ImGuiKey_Backspace}, {GLFW_KEY_ENTER, ImGuiKey_Enter},
      {GLFW_KEY_KP_ENTER, ImGuiKey_Enter}, {GLFW_KEY_ESCAPE, ImGuiKey_Escape}, {GLFW_KEY_A, ImGuiKey_A},
      {GLFW_KEY_C, ImGuiKey_C}, {GLFW_KEY_V, ImGuiKey_V}, {GLFW_KEY_X, ImGuiKey_X}, {GLFW_KEY_Y, ImGuiKey_Y},
      {GLFW_KEY_Z, ImGuiKey_Z}, {GLFW_KEY_UP, ImGuiKey_UpArrow}, {GLFW_KEY_DOWN, ImGuiKey_DownArrow},
      {GLFW_KEY_PAGE_UP, ImGuiKey_PageUp}, {GLFW_KEY_PAGE_DOWN, ImGuiKey_PageDown}};
  // clang-format on
  return keys;
}

#if IMGUI_VERSION_NUM >= 18900
void set_pointer(ImGuiIO& io, ImVec2 position) {
  io.AddMousePosEvent(position.x, position.y);
}
void set_button(ImGuiIO& io, int button, bool down) {
  io.AddMouseButtonEvent(button, down);
}
void turn_wheel(ImGuiIO& io, ImVec2 notches) {
  io.AddMouseWheelEvent(notches.x, notches.y);
}
void set_key(ImGuiIO& io, ImGuiKey key, bool down) {
  io.AddKeyEvent(key, down);
}
void set_modifiers(ImGuiIO& io, bool control, bool shift) {
  io.ConfigInputTrickleEventQueue = false;
  io.AddKeyEvent(ImGuiMod_Ctrl, control);
  io.AddKeyEvent(ImGuiMod_Shift, shift);
}
#else
void set_pointer(ImGuiIO& io, ImVec2 position) {
  io.MousePos = position;
}
void set_button(ImGuiIO& io, int button, bool down) {
  io.MouseDown[button] = down;
}
void turn_wheel(ImGuiIO& io, ImVec2 notches) {
  io.MouseWheelH += notches.x;
  io.MouseWheel += notches.y;
}
void set_key(ImGuiIO& io, ImGuiKey key, bool down) {
  io.KeyMap[key] = key;
  io.KeysDown[key] = down;
}
void set_modifiers(ImGuiIO& io, bool control, bool shift) {
  io.KeyCtrl = control;
  io.KeyShift = shift;
}
#endif

/// ImGui sees only the state at each frame, so a press and its release must come in different ones. And
/// an action such as Ctrl+S must not overtake what was typed before it.
bool needs_own_frame(const InputEvent& event) {
  if (event.kind != Kind::key) return event.kind == Kind::button;
  return (event.modifiers & GLFW_MOD_CONTROL) != 0 ||
         (event.code > GLFW_KEY_Z && editing_keys().contains(event.code));
}

int modifiers_after(int held, const InputEvent& key) {
  const bool is_control = key.code == GLFW_KEY_LEFT_CONTROL || key.code == GLFW_KEY_RIGHT_CONTROL;
  const bool is_shift = key.code == GLFW_KEY_LEFT_SHIFT || key.code == GLFW_KEY_RIGHT_SHIFT;
  const int modifier = is_control ? GLFW_MOD_CONTROL : is_shift ? GLFW_MOD_SHIFT : 0;
  return key.action == GLFW_RELEASE ? held & ~modifier : held | modifier;
}

void apply(ImGuiIO& io, const InputEvent& event, std::vector<Keystroke>& keystrokes) {
  const bool down = event.action != GLFW_RELEASE;
  const bool control = down && (event.modifiers & GLFW_MOD_CONTROL) != 0;
  const bool shift = down && (event.modifiers & GLFW_MOD_SHIFT) != 0;
  switch (event.kind) {
    case Kind::move:
      set_pointer(io, {static_cast<float>(event.point.x), static_cast<float>(event.point.y)});
      break;
    case Kind::leave:
      if (!ImGui::IsAnyMouseDown()) set_pointer(io, {-FLT_MAX, -FLT_MAX});
      break;
    case Kind::wheel:
      set_modifiers(io, (event.modifiers & GLFW_MOD_CONTROL) != 0, (event.modifiers & GLFW_MOD_SHIFT) != 0);
      turn_wheel(io, {static_cast<float>(event.point.x), static_cast<float>(event.point.y)});
      break;
    case Kind::button:
      set_modifiers(io, control, shift);
      if (event.code < ImGuiMouseButton_COUNT) set_button(io, event.code, down);
      break;
    case Kind::key:
      set_modifiers(io, control, shift);
      if (editing_keys().contains(event.code)) set_key(io, editing_keys().at(event.code), down);
      if (down && (event.modifiers & (GLFW_MOD_ALT | GLFW_MOD_SUPER)) == 0) {
        keystrokes.push_back({event.code, control, shift, event.action == GLFW_REPEAT});
      }
      break;
    case Kind::text:
      io.AddInputCharacter(static_cast<unsigned>(event.code));
      keystrokes.push_back({kTyped + event.code});
      break;
  }
}

}  // namespace

// Before 1.87 a key is an index into KeysDown, and set_key() makes each key its own index.
bool is_enter_down() {
  return ImGui::IsKeyDown(ImGuiKey_Enter);
}

bool is_escape_down() {
  return ImGui::IsKeyDown(ImGuiKey_Escape);
}

// One frame takes the pointer's moves and then one kind of event: turns of the wheel, typing, or a single
// event that needs a frame to itself.
std::vector<Keystroke> InputQueue::feed() {
  const auto group_of = [](const InputEvent& event) {
    return event.kind == Kind::text ? Kind::key : event.kind == Kind::leave ? Kind::move : event.kind;
  };
  std::vector<Keystroke> keystrokes;
  fed_keys_.clear();
  for (Kind group = Kind::move; !events_.empty();) {
    InputEvent event = events_.front();
    if (group != Kind::move && (group_of(event) != group || needs_own_frame(event))) break;
    events_.pop_front();
    if (event.kind == Kind::wheel) event.modifiers = held_modifiers_;
    if (event.kind == Kind::key) {
      fed_keys_.push_back(event);
      held_modifiers_ = modifiers_after(held_modifiers_, event);
    }
    apply(ImGui::GetIO(), event, keystrokes);
    if (needs_own_frame(event)) break;
    group = group_of(event);
  }
  return keystrokes;
}

}  // namespace hatviz

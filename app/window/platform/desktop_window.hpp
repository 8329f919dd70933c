// The GLFW library and its one window.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/window/gui/input.hpp"

struct GLFWcursor;
struct GLFWwindow;

namespace hatviz {

/// The connection to the window system, if there is one.
class Desktop {
 public:
  Desktop();
  Desktop(const Desktop&) = delete;
  Desktop& operator=(const Desktop&) = delete;
  ~Desktop();

  /// Why there is no display; empty if there is one.
  const std::string& problem() const { return problem_; }
  /// Ends a wait(). Any thread may call it.
  static void wake();
  /// Handles events, first waiting up to `ms` for one.
  static void wait(double ms);

 private:
  std::string problem_;
};

/// Hidden until show(). Its GL context is current on the constructing thread. Throws BackendError.
class DesktopWindow {
 public:
  /// With no size, one that suits the display. `fit_monitor` shrinks a size that the monitor cannot hold.
  DesktopWindow(std::optional<Size> size, bool fit_monitor, bool maximised);
  DesktopWindow(const DesktopWindow&) = delete;
  DesktopWindow& operator=(const DesktopWindow&) = delete;

  /// From now on its events go to `input`, and ImGui's clipboard is the desktop's.
  void show(InputQueue& input);
  /// No events reach the input after this.
  void hide();
  void swap_buffers();
  void set_title(const std::string& title);
  /// Takes an ImGuiMouseCursor.
  void set_pointer_shape(int shape);
  void set_full_screen(bool wanted);

  Size framebuffer_size() const;
  /// Its size when it was last neither maximised nor full screen.
  Size ordinary_size();
  float display_scale() const;
  double refresh_rate() const;
  bool is_maximised() const;
  bool is_minimised() const;
  bool should_close() const;
  /// Whether the window system has lost some of its pixels since the last call.
  bool take_damage();
  std::vector<std::string> take_dropped_files();

 private:
  static DesktopWindow& of(GLFWwindow* window);
  void connect_callbacks();
  void push(const InputEvent& event);
  void push_pointer(double x, double y);

  std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> window_;
  InputQueue* input_ = nullptr;
  std::string title_;
  int pointer_shape_ = 0;
  std::map<int, GLFWcursor*> pointers_;  ///< GLFW destroys them when it ends
  Size ordinary_size_;
  int ordinary_x_ = 0;
  int ordinary_y_ = 0;
  bool is_damaged_ = true;
  std::vector<std::string> dropped_files_;
};

}  // namespace hatviz

#include "app/window/platform/desktop_window.hpp"

#include <GLFW/glfw3.h>
#include <fmt/core.h>
#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "app/jobs/render_job.hpp"
#include "interop/backends.hpp"
#include "interop/gl/context.hpp"
#include "interop/surroundings.hpp"
#include "support/background.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

using Kind = InputEvent::Kind;

std::string last_error() {
  const char* description = nullptr;
  const int code = glfwGetError(&description);
  return fmt::format("{} (GLFW error {})", description != nullptr ? description : "no reason was given",
                     code);
}

bool is_on_wayland() {
#ifdef GLFW_PLATFORM
  return glfwGetPlatform() == GLFW_PLATFORM_WAYLAND;
#else
  return std::string_view(glfwGetVersionString()).find("Wayland") != std::string_view::npos;
#endif
}

/// Only EGL can share a texture with the gl back end. GLX is still preferred where CUDA runs the shaders,
/// where OpenGL is redirected (WSL, VirtualGL, forwarded X11), and without a GPU, where it is faster.
bool prefers_egl() {
  if (const std::string api = to_lower(environment("HATVIZ_WINDOW_GL")); !api.empty()) {
    if (api != "egl" && api != "glx")
      throw InputError(describe_unknown("HATVIZ_WINDOW_GL", api, {"egl", "glx"}));
    return api == "egl";
  }
  const Surroundings here = Surroundings::detect();
  return has_gpu_device_node() && !(here.nvidia_card && cuda_build_problem().empty()) && !here.wsl &&
         !here.virtualgl && !here.forwarded_x11;
}

Size starting_size(std::optional<Size> wanted, bool fit_monitor) {
  GLFWmonitor* monitor = glfwGetPrimaryMonitor();
  Size size = wanted.value_or(kDefaultResolution);
  if (monitor == nullptr || !fit_monitor) return size;
  Size room;
  glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &room.width, &room.height);
  if (room.empty()) return size;
  if (is_on_wayland()) {  // there the work area is in pixels, and a window's size in units that the desktop
                          // scales
    float scale = 1;
    glfwGetMonitorContentScale(monitor, &scale, nullptr);
    room = {static_cast<int>(static_cast<float>(room.width) / scale),
            static_cast<int>(static_cast<float>(room.height) / scale)};
  }
  if (!wanted) size = {std::max(size.width, room.width * 3 / 4), std::max(size.height, room.height * 3 / 4)};
  return {std::min(size.width, room.width), std::min(size.height, room.height)};
}

/// The one under the window's middle. Wayland does not tell positions, and then it is the first.
GLFWmonitor* monitor_of(GLFWwindow* window) {
  int x = 0;
  int y = 0;
  Size size;
  glfwGetWindowPos(window, &x, &y);
  glfwGetWindowSize(window, &size.width, &size.height);
  int count = 0;
  GLFWmonitor** monitors = glfwGetMonitors(&count);
  for (int i = 0; i < count; ++i) {
    int left = 0;
    int top = 0;
    glfwGetMonitorPos(monitors[i], &left, &top);
    const GLFWvidmode* mode = glfwGetVideoMode(monitors[i]);
    const int across = x + size.width / 2 - left;
    const int down = y + size.height / 2 - top;
    if (mode != nullptr && across >= 0 && across < mode->width && down >= 0 && down < mode->height)
      return monitors[i];
  }
  return glfwGetPrimaryMonitor();
}

/// GLFW names keys by their place on a US keyboard. Ctrl+Z belongs on the key that says Z.
int key_in_layout(int key, int scancode) {
  const char* name = key < GLFW_KEY_ESCAPE ? glfwGetKeyName(key, scancode) : nullptr;
  if (name == nullptr || static_cast<unsigned char>(name[0]) > 127) return key;  // not Latin: keep the place
  return name[0] >= 'a' && name[0] <= 'z' ? name[0] - 'a' + GLFW_KEY_A : name[0];
}

void connect_clipboard() {
  const auto get = [](auto* /*context*/) { return glfwGetClipboardString(nullptr); };
  const auto set = [](auto* /*context*/, const char* text) { glfwSetClipboardString(nullptr, text); };
#if IMGUI_VERSION_NUM >= 19110
  ImGui::GetPlatformIO().Platform_GetClipboardTextFn = get;
  ImGui::GetPlatformIO().Platform_SetClipboardTextFn = set;
#else
  ImGui::GetIO().GetClipboardTextFn = get;
  ImGui::GetIO().SetClipboardTextFn = set;
#endif
}

}  // namespace

Desktop::Desktop() {
  setenv("EGL_LOG_LEVEL", "fatal", 0);  // or Mesa warns of each driver that it passes over
#ifdef GLFW_PLATFORM  // from 3.4 it tries Wayland first, whose library complains where there is none
  if (environment("WAYLAND_DISPLAY").empty()) glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
#endif
  if (environment("DISPLAY").empty() && environment("WAYLAND_DISPLAY").empty()) {
    problem_ = "neither DISPLAY nor WAYLAND_DISPLAY is set";
  } else if (glfwInit() == GLFW_FALSE) {
    problem_ = last_error();
  }
}

Desktop::~Desktop() {
  if (problem_.empty() && !is_background_busy()) glfwTerminate();  // a compiler may be using its EGL display
}

void Desktop::wake() {
  glfwPostEmptyEvent();
}

void Desktop::wait(double ms) {
  if (ms <= 0) {
    glfwPollEvents();
  } else if (std::isinf(ms)) {
    glfwWaitEvents();
  } else {
    glfwWaitEventsTimeout(ms / 1e3);
  }
}

DesktopWindow::DesktopWindow(std::optional<Size> size, bool fit_monitor, bool maximised)
    : window_(nullptr, glfwDestroyWindow), ordinary_size_(starting_size(size, fit_monitor)) {
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  for (const int unused : {GLFW_DEPTH_BITS, GLFW_STENCIL_BITS, GLFW_VISIBLE, GLFW_AUTO_ICONIFY})
    glfwWindowHint(unused, 0);
  glfwWindowHint(GLFW_MAXIMIZED, maximised ? GLFW_TRUE : GLFW_FALSE);
  for (const int name : {GLFW_X11_CLASS_NAME, GLFW_X11_INSTANCE_NAME}) glfwWindowHintString(name, "hatviz");
#ifdef GLFW_WAYLAND_APP_ID  // by which the desktop finds the entry and its icon
  glfwWindowHintString(GLFW_WAYLAND_APP_ID, "hatviz");
#endif
  const auto create = [this](int api) {
    glfwWindowHint(GLFW_CONTEXT_CREATION_API, api);
    window_.reset(glfwCreateWindow(ordinary_size_.width, ordinary_size_.height, "hatviz", nullptr, nullptr));
  };
  if (prefers_egl()) create(GLFW_EGL_CONTEXT_API);
  if (!window_) create(GLFW_NATIVE_CONTEXT_API);
  if (!window_) {
    throw BackendError(fmt::format(
        "cannot open a window with OpenGL 3.3: {}. Use --headless, which needs no OpenGL", last_error()));
  }
  glfwMakeContextCurrent(window_.get());
  gl::load_functions(glfwGetProcAddress);
  // Wayland does not tell of a hidden window, and a swap that waits for one waits for ever. It never tears,
  // and the frame cap sets the pace.
  glfwSwapInterval(is_on_wayland() ? 0 : 1);
}

DesktopWindow& DesktopWindow::of(GLFWwindow* window) {
  return *static_cast<DesktopWindow*>(glfwGetWindowUserPointer(window));
}

void DesktopWindow::show(InputQueue& input) {
  input_ = &input;
  connect_callbacks();
  connect_clipboard();
  glfwShowWindow(window_.get());
}

void DesktopWindow::hide() {
  input_ = nullptr;
  glfwHideWindow(window_.get());
}

void DesktopWindow::push(const InputEvent& event) {
  if (input_ != nullptr) input_->push(event);
}

void DesktopWindow::push_pointer(double x, double y) {
  Size size;
  glfwGetWindowSize(window_.get(), &size.width, &size.height);
  if (size.empty()) return;
  const Size pixels = framebuffer_size();
  push({Kind::move, {x * pixels.width / size.width, y * pixels.height / size.height}});
}

void DesktopWindow::connect_callbacks() {
  GLFWwindow* window = window_.get();
  glfwSetWindowUserPointer(window, this);
  glfwSetCursorPosCallback(window, [](GLFWwindow* w, double x, double y) { of(w).push_pointer(x, y); });
  glfwSetCursorEnterCallback(window, [](GLFWwindow* w, int entered) {
    if (entered == GLFW_FALSE) of(w).push({Kind::leave});
  });
  glfwSetScrollCallback(window, [](GLFWwindow* w, double x, double y) { of(w).push({Kind::wheel, {x, y}}); });
  glfwSetMouseButtonCallback(window, [](GLFWwindow* w, int button, int action, int modifiers) {
    of(w).push({Kind::button, {}, button, action, modifiers});
  });
  glfwSetKeyCallback(window, [](GLFWwindow* w, int key, int scancode, int action, int modifiers) {
    of(w).push({Kind::key, {}, key_in_layout(key, scancode), action, modifiers});
  });
  glfwSetCharCallback(window, [](GLFWwindow* w, unsigned character) {
    of(w).push({Kind::text, {}, static_cast<int>(character)});
  });
  glfwSetWindowRefreshCallback(window, [](GLFWwindow* w) { of(w).is_damaged_ = true; });
  glfwSetDropCallback(window, [](GLFWwindow* w, int count, const char** paths) {
    of(w).dropped_files_.assign(paths, paths + count);
  });
}

void DesktopWindow::swap_buffers() {
  glfwSwapBuffers(window_.get());
}

void DesktopWindow::set_pointer_shape(int shape) {
  if (std::exchange(pointer_shape_, shape) == shape) return;
  const int standard = shape == ImGuiMouseCursor_TextInput  ? GLFW_IBEAM_CURSOR
                       : shape == ImGuiMouseCursor_ResizeEW ? GLFW_HRESIZE_CURSOR
                       : shape == ImGuiMouseCursor_ResizeNS ? GLFW_VRESIZE_CURSOR
                                                            : 0;
  if (standard != 0 && !pointers_.contains(standard))
    pointers_[standard] = glfwCreateStandardCursor(standard);
  glfwSetCursor(window_.get(), pointers_[standard]);
}

void DesktopWindow::set_title(const std::string& title) {
  if (std::exchange(title_, title) != title) glfwSetWindowTitle(window_.get(), title.c_str());
}

void DesktopWindow::set_full_screen(bool wanted) {
  GLFWwindow* window = window_.get();
  if (wanted == (glfwGetWindowMonitor(window) != nullptr)) return;
  if (!wanted) {
    glfwSetWindowMonitor(window, nullptr, ordinary_x_, ordinary_y_, ordinary_size_.width,
                         ordinary_size_.height, 0);
    return;
  }
  GLFWmonitor* monitor = monitor_of(window);
  const GLFWvidmode* mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr;
  if (mode == nullptr) return;
  glfwGetWindowPos(window, &ordinary_x_, &ordinary_y_);
  glfwSetWindowMonitor(window, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
}

Size DesktopWindow::framebuffer_size() const {
  Size size;
  glfwGetFramebufferSize(window_.get(), &size.width, &size.height);
  return size;
}

Size DesktopWindow::ordinary_size() {
  if (glfwGetWindowMonitor(window_.get()) == nullptr && !is_maximised()) {
    glfwGetWindowSize(window_.get(), &ordinary_size_.width, &ordinary_size_.height);
  }
  return ordinary_size_;
}

float DesktopWindow::display_scale() const {
  float scale = 1;
  glfwGetWindowContentScale(window_.get(), &scale, nullptr);
  return scale;
}

double DesktopWindow::refresh_rate() const {
  int fastest = 60;
  int count = 0;
  GLFWmonitor** monitors = glfwGetMonitors(&count);
  for (int i = 0; i < count; ++i) {
    if (const GLFWvidmode* mode = glfwGetVideoMode(monitors[i]))
      fastest = std::max(fastest, mode->refreshRate);
  }
  return fastest;
}

bool DesktopWindow::is_maximised() const {
  return glfwGetWindowAttrib(window_.get(), GLFW_MAXIMIZED) == GLFW_TRUE;
}

bool DesktopWindow::is_minimised() const {
  return glfwGetWindowAttrib(window_.get(), GLFW_ICONIFIED) == GLFW_TRUE ||
         glfwGetWindowAttrib(window_.get(), GLFW_VISIBLE) == GLFW_FALSE || framebuffer_size().empty();
}

bool DesktopWindow::should_close() const {
  return glfwWindowShouldClose(window_.get()) == GLFW_TRUE;
}

bool DesktopWindow::take_damage() {
  return std::exchange(is_damaged_, false);
}

std::vector<std::string> DesktopWindow::take_dropped_files() {
  return std::exchange(dropped_files_, {});
}

}  // namespace hatviz

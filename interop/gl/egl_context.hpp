// An OpenGL context without a window or a display.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace hatviz::gl {

/// One of EGL's devices, in its own order, or after those the one that EGL chooses itself.
struct EglDisplayNumber {
  size_t value;
};
/// Throws BackendError without EGL.
size_t count_egl_displays();

/// Current on the constructing thread for as long as it lives. Throws BackendError.
class EglContext {
 public:
  /// With a CUDA ordinal, the context is on that GPU if EGL has it.
  explicit EglContext(std::optional<int> cuda_device = std::nullopt);
  /// On that display or not at all. Where the driver can, it reports a reset instead of ending the process.
  explicit EglContext(EglDisplayNumber number);
  EglContext(const EglContext&) = delete;
  EglContext& operator=(const EglContext&) = delete;
  ~EglContext();

  bool was_reset() const;

 private:
  bool start_on(void* display, bool reports_resets = false);

  void* display_ = nullptr;
  void* context_ = nullptr;
  bool reports_resets_ = false;
};

/// The order in which to try EGL's devices, given each one's CUDA ordinal: the wanted one first.
std::vector<size_t> egl_device_order(std::span<const std::optional<int>> ordinals, std::optional<int> wanted);

}  // namespace hatviz::gl

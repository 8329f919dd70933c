// An OpenGL context without a window or a display.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace hatviz::gl {

/// Current on the constructing thread for as long as it lives. Throws BackendError.
class EglContext {
 public:
  /// With a CUDA ordinal, the context is on that GPU if EGL has it.
  explicit EglContext(std::optional<int> cuda_device = std::nullopt);
  EglContext(const EglContext&) = delete;
  EglContext& operator=(const EglContext&) = delete;
  ~EglContext();

 private:
  bool start_on(void* display);

  void* display_ = nullptr;
  void* context_ = nullptr;
};

/// The order in which to try EGL's devices, given each one's CUDA ordinal: the wanted one first.
std::vector<size_t> egl_device_order(std::span<const std::optional<int>> ordinals, std::optional<int> wanted);

}  // namespace hatviz::gl

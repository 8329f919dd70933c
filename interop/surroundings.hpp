// The kind of machine and desktop session around hatviz, and the advice that follows from it.
// This only words messages: whether interop works is always found out by trying.
#pragma once

#include <string>
#include <string_view>

namespace hatviz {

struct Surroundings {
  bool wsl = false;
  bool virtualgl = false;
  bool forwarded_x11 = false;
  bool container_without_graphics = false;
  bool nvidia_card = false;

  static Surroundings detect();
};

bool has_gpu_device_node();

/// Why a GL buffer could not be registered, as far as one can tell, and what would help.
std::string interop_advice(const Surroundings& surroundings, std::string_view gl_vendor);
std::string driver_advice(const Surroundings& surroundings);
std::string toolkit_advice(const Surroundings& surroundings);

}  // namespace hatviz

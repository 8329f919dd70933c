// One version of an example's kernel: what --kernel names.
#pragma once

#include <string_view>

#include "interop/device.hpp"

namespace hatviz {

struct KernelVariant {
  /// Host code is tuned for the cpu back end and runs nowhere else; barriers run everywhere else. The last
  /// three are for what is compiled at run time: by OpenGL, by OpenCL or NVRTC, and by NVRTC alone.
  enum class Needs { nothing, host, barriers, rasteriser, compiler, nvrtc };

  std::string_view name;
  std::string_view summary;
  Needs needs = Needs::nothing;

  bool is_host_code() const { return needs == Needs::host; }
  bool runs_on(const DeviceInfo& device) const {
    if (needs == Needs::rasteriser || device.backend == "gl")
      return needs == Needs::rasteriser && device.backend == "gl";
    if (needs == Needs::compiler || needs == Needs::nvrtc)
      return device.backend == "cuda" || (needs == Needs::compiler && device.backend == "opencl");
    return needs != (device.is_host ? Needs::barriers : Needs::host);
  }
};

}  // namespace hatviz

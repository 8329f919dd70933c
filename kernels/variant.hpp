// One version of an example's kernel: what --kernel names.
#pragma once

#include <string_view>

#include "interop/device.hpp"

namespace hatviz {

/// A size that `hatviz tune` may change, by powers of two. It is also a macro in the kernel's source.
struct Knob {
  std::string_view name;
  unsigned initial;
  unsigned least;
  unsigned most;

  bool takes(int64_t value) const { return value >= least && value <= most && (value & (value - 1)) == 0; }
};
/// A value for each of a kernel's knobs, or none for the kernel as it was built.
using Knobs = std::map<std::string, unsigned, std::less<>>;

struct KernelVariant {
  /// Host code is tuned for the cpu back end and runs nowhere else; barriers run everywhere else. The last
  /// three are for what is compiled at run time: by OpenGL, by OpenCL or NVRTC, and by NVRTC alone.
  enum class Needs { nothing, host, barriers, tensor_cores, warpgroups, rasteriser, compiler, nvrtc };
  /// Only a full one is ever chosen without being named.
  enum class Grade { full, half, wrong };

  std::string_view name;
  std::string_view summary;
  Needs needs = Needs::nothing;
  std::string_view file{};  ///< under kernels/, for an example that shows its source
  std::string_view function{};
  Grade grade = Grade::full;
  std::span<const Knob> knobs{};

  bool is_host_code() const { return needs == Needs::host; }
  /// Why the device cannot run it; empty if it can.
  std::string_view obstacle_on(const DeviceInfo& device) const {
    const auto unless = [](bool is_able, std::string_view why) { return is_able ? "" : why; };
    if (device.backend == "gl") return unless(needs == Needs::rasteriser, "it is no fragment shader");
    switch (needs) {
      case Needs::nothing:
        return "";
      case Needs::host:
        return unless(device.is_host, "it is host code, for the cpu back end");
      case Needs::barriers:
        return unless(!device.is_host,
                      "it needs shared memory and barriers, which cuda, opencl and emu have");
      case Needs::tensor_cores:
        return unless(device.backend == "cuda" || device.backend == "emu",
                      "it needs tensor cores, which cuda and emu have");
      case Needs::warpgroups:
        return unless(device.has_warpgroups, "it needs a Hopper GPU and a build for it, or emu");
      case Needs::rasteriser:
        return "it is a fragment shader, for the gl back end";
      case Needs::compiler:
        return unless(device.backend == "cuda" || device.backend == "opencl",
                      "it needs a compiler, which cuda and opencl have");
      case Needs::nvrtc:
        return unless(device.backend == "cuda", "it needs NVRTC");
    }
    return "";
  }
  bool runs_on(const DeviceInfo& device) const { return obstacle_on(device).empty(); }
};

}  // namespace hatviz

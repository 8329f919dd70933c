// From SPIR-V to a kernel in the portable dialect. One text serves NVRTC and OpenCL.
#pragma once

#include "shaders/compiler/front_end.hpp"

namespace hatviz::shade {

/// The shader's own part of a kernel, which ends in the function hv_pixel(). Throws SourceError.
std::string emit_shader(const Translation& translation, const Listing& listing);

struct KernelOptions {
  bool shuffles = false;  ///< derivatives by warp shuffles, which only CUDA has
  bool for_gpu = true;    ///< its fast sines and logarithms, and a short tape
};

struct KernelSource {
  std::string text;
  bool runs_quads = false;  ///< each thread makes 2 x 2 pixels
};

/// The kernel has the name of the pass's slot, and the arguments in shaders/runtime/entry.h. Throws
/// SourceError.
KernelSource emit_kernel(const Pass& pass, const Translation& translation, const KernelOptions& options);

/// HV_BYTES, HV_HALVES or HV_FLOATS.
int format_of(Slot slot);

}  // namespace hatviz::shade

// Builds a module for an OpenCL device, through a cache on disk.
#pragma once

#include "interop/module.hpp"
#include "interop/opencl/api.hpp"

namespace hatviz::opencl {

/// A cache that is missing, damaged or unwritable only costs the compilation. Throws BackendError with the
/// log.
Program build_program(cl_context context, cl_device_id device, const Module& module);

}  // namespace hatviz::opencl

// Builds a module for an OpenCL device, through a cache on disk.
#pragma once

#include "interop/module.hpp"
#include "interop/opencl/api.hpp"

namespace hatviz::opencl {

/// Throws CompileError or BackendError.
Program build_program(cl_context context, cl_device_id device, const Module& module);

}  // namespace hatviz::opencl

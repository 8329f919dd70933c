// A GL buffer registered with CUDA.
#pragma once

#include "interop/cuda/handles.hpp"
#include "interop/device.hpp"

namespace hatviz::cuda {

/// Kernels on `compute` may write the buffer between begin_writing() and end_writing().
std::unique_ptr<SharedBuffer> register_gl_buffer(const Context& context, CUstream compute, unsigned gl_buffer,
                                                 size_t bytes);

}  // namespace hatviz::cuda

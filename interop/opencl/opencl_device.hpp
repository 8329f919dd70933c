// The opencl back end: portable kernels, compiled at run time.
#pragma once

#include "interop/backends.hpp"

namespace hatviz::opencl {

std::vector<DeviceInfo> list_devices();
std::unique_ptr<Device> open_device(int index, const DeviceRequest& request);

/// PoCL refuses to start without a writable cache, so this gives it a private temporary one if the home has
/// none. It also stops PoCL from compiling each kernel again at its first launch, which gains nothing and
/// stalls the queue. It changes the environment, so call it before there are threads.
void prepare_for_pocl();

}  // namespace hatviz::opencl

// The opencl back end: portable kernels, compiled at run time.
#pragma once

#include "interop/backends.hpp"

namespace hatviz::opencl {

std::vector<DeviceInfo> list_devices();
std::unique_ptr<Device> open_device(int index, const DeviceRequest& request);

/// PoCL refuses to start without a writable cache. This gives it a private temporary one if the home has
/// none. It changes the environment, so call it before there are threads.
void provide_cache_folder();

}  // namespace hatviz::opencl

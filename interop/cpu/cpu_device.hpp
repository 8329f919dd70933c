// The cpu back end: a thread pool that runs tuned host code, and portable kernels as loops.
#pragma once

#include "interop/backends.hpp"

namespace hatviz::cpu {

std::vector<DeviceInfo> list_devices();
std::unique_ptr<Device> open_device(int index, const DeviceRequest& request);

}  // namespace hatviz::cpu

// The cuda back end, over either the installed driver or the emulated one.
#pragma once

#include <optional>

#include "interop/cuda/driver.hpp"
#include "interop/device.hpp"

namespace hatviz::cuda {

std::vector<DeviceInfo> list_devices(const Driver& driver);
std::unique_ptr<Device> open_device(const Driver& driver, int ordinal);
/// The device that runs the calling thread's GL context, if CUDA has it.
std::optional<int> display_device(const Driver& driver);

}  // namespace hatviz::cuda

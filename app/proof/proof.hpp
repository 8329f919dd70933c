// The commands that examine, prove and tune the machine. Each does its device work in child processes, so it
// must be called before any driver is loaded. Each returns the exit status.
#pragma once

#include "app/cli/options.hpp"
#include "interop/pixel_buffer.hpp"

namespace hatviz {

int run_doctor(const Options& options);
int run_selftest(const Options& options);
int run_tune(const Options& options);

/// Has a kernel draw into a GL buffer at several sizes, and compares what GL then holds with a plain copy.
/// Needs a current GL context. Returns the route, which is interop where the device has it. Throws
/// BackendError.
Route prove_round_trip(const std::shared_ptr<Device>& device);

}  // namespace hatviz

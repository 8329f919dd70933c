// Owners of the driver's handles.
#pragma once

#include <functional>
#include <memory>
#include <type_traits>

#include "interop/cuda/driver.hpp"

namespace hatviz::cuda {

/// A reference to a device's primary context, which the computing thread and the GL thread share.
class Context {
 public:
  Context(const Driver& driver, int ordinal) : driver_(driver) {
    driver.call(driver.DeviceGet, &device_, ordinal);
    driver.call(driver.DevicePrimaryCtxRetain, &context_, device_);
  }
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() { driver_.DevicePrimaryCtxRelease(device_); }

  /// Makes the context current on the calling thread, and returns the driver for the calls that follow.
  const Driver& enter() const {
    driver_.call(driver_.CtxSetCurrent, context_);
    return driver_;
  }
  /// For destructors: a failure here will fail the next call too, and neither can be acted on.
  const Driver& enter_quietly() const noexcept {
    driver_.CtxSetCurrent(context_);
    return driver_;
  }

 private:
  const Driver& driver_;
  CUdevice device_ = 0;
  CUcontext context_ = nullptr;
};

template <auto Destroy>
struct Destroyer {
  const Context* context = nullptr;
  void operator()(auto handle) const noexcept { (context->enter_quietly().*Destroy)(handle); }
};
template <class Handle, auto Destroy>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

using Stream = Owner<CUstream, &Driver::StreamDestroy>;
using Event = Owner<CUevent, &Driver::EventDestroy>;
using LoadedModule = Owner<CUmodule, &Driver::ModuleUnload>;
using PinnedMemory = Owner<void*, &Driver::MemFreeHost>;
using Registration = Owner<CUgraphicsResource, &Driver::GraphicsUnregisterResource>;

inline Stream make_stream(const Context& context) {
  const Driver& driver = context.enter();
  CUstream stream = nullptr;
  driver.call(driver.StreamCreate, &stream, unsigned{CU_STREAM_NON_BLOCKING});
  return {stream, {&context}};
}

inline Event make_event(const Context& context, unsigned flags) {
  const Driver& driver = context.enter();
  CUevent event = nullptr;
  driver.call(driver.EventCreate, &event, flags);
  return {event, {&context}};
}

/// An NVTX range.
class Range {
 public:
  Range(const Driver& driver, const char* name) : driver_(driver) {
    if (driver.push_range != nullptr) driver.push_range(name);
  }
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
  ~Range() {
    if (driver_.pop_range != nullptr) driver_.pop_range();
  }

 private:
  const Driver& driver_;
};

/// Driver::check, except that a full card becomes an OutOfMemory with the bytes needed and free.
void check_allocation(const Driver& driver, CUresult code, const char* call, std::string_view purpose,
                      size_t bytes);

}  // namespace hatviz::cuda

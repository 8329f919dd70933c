// The typed owner of a device allocation.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "interop/device.hpp"

namespace hatviz {

/// The device must outlive it.
template <class T>
class Buffer : public DeviceSpan {
 public:
  Buffer() = default;
  Buffer(Device& device, size_t count, std::string_view purpose)
      : DeviceSpan(device.allocate(std::max<size_t>(count, 1) * sizeof(T), purpose)),
        device_(&device),
        count_(count) {}
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() {
    if (device_ != nullptr) device_->release(*this);
  }

  size_t size() const { return count_; }

  /// Makes room for `count` elements, discarding the contents if that takes a new allocation. The old one
  /// goes first, so that the two never have to fit together.
  void reserve(Device& device, size_t count, std::string_view purpose) {
    if (device_ != nullptr && count <= count_ && count >= count_ / 4) return;
    *this = Buffer();
    *this = Buffer(device, count, purpose);
  }

  void upload(std::span<const T> values) { device_->upload(*this, std::as_bytes(values)); }

  /// The first `count` elements.
  std::vector<T> download(size_t count) const {
    std::vector<T> values(count);
    device_->download(*this, std::as_writable_bytes(std::span(values)));
    return values;
  }
  std::vector<T> download() const { return download(count_); }

 private:
  void swap(Buffer& other) noexcept {
    std::swap<DeviceSpan>(*this, other);
    std::swap(device_, other.device_);
    std::swap(count_, other.count_);
  }

  Device* device_ = nullptr;
  size_t count_ = 0;
};

}  // namespace hatviz

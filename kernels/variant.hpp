// One version of an example's kernel: what --kernel names.
#pragma once

#include <string_view>

#include "interop/device.hpp"

namespace hatviz {

struct KernelVariant {
  /// Host code is tuned for the cpu back end and runs nowhere else; barriers run everywhere else.
  enum class Needs { nothing, host, barriers };

  std::string_view name;
  std::string_view summary;
  Needs needs = Needs::nothing;

  bool is_host_code() const { return needs == Needs::host; }
  bool runs_on(const DeviceInfo& device) const {
    return needs != (device.is_host ? Needs::barriers : Needs::host);
  }
};

}  // namespace hatviz

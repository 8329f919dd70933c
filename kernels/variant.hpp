// One version of an example's kernel: what --kernel names.
#pragma once

#include <string_view>

#include "interop/device.hpp"

namespace hatviz {

struct KernelVariant {
  std::string_view name;
  std::string_view summary;
  bool is_host_code = false;  ///< tuned for the cpu back end, and runs nowhere else

  bool runs_on(const DeviceInfo& device) const { return !is_host_code || device.is_host; }
};

}  // namespace hatviz

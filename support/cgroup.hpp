// The limits that a container or a batch system sets, in cgroups of version 1 or 2.
#pragma once

#include <cstdint>
#include <optional>

#include "support/files.hpp"

namespace hatviz {

/// The tightest along the way from the process's group to the root.
struct GroupLimits {
  std::optional<double> cores{};
  std::optional<uint64_t> free_bytes{};  ///< counting cached files as free
};

GroupLimits group_limits(const fs::path& membership = "/proc/self/cgroup",
                         const fs::path& mount = "/sys/fs/cgroup");

}  // namespace hatviz

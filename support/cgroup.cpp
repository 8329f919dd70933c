#include "support/cgroup.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace hatviz {
namespace {

constexpr size_t kGroupFileBytes = 16384;

/// A word of the first line that starts with `key`. "max" and −1 mean no limit.
std::optional<int64_t> amount_in(const fs::path& file, size_t word, std::string_view key = "") {
  for (const std::string& line : split(read_start(file, kGroupFileBytes), '\n')) {
    if (!line.starts_with(key)) continue;
    const std::vector<std::string> words = split(line, ' ');
    const std::optional<int64_t> amount = word < words.size() ? parse_integer(words[word]) : std::nullopt;
    return amount >= 0 ? amount : std::nullopt;
  }
  return std::nullopt;
}

void tighten(GroupLimits& limits, const fs::path& group, bool is_unified) {
  const auto quota = amount_in(group / (is_unified ? "cpu.max" : "cpu.cfs_quota_us"), 0);
  const auto period =
      is_unified ? amount_in(group / "cpu.max", 1) : amount_in(group / "cpu.cfs_period_us", 0);
  if (quota && period > 0) {
    const double cores = static_cast<double>(*quota) / static_cast<double>(*period);
    limits.cores = std::min(cores, limits.cores.value_or(cores));
  }
  if (const auto most = amount_in(group / (is_unified ? "memory.max" : "memory.limit_in_bytes"), 0)) {
    const int64_t used = amount_in(group / "memory.stat", 1, is_unified ? "anon " : "total_rss ").value_or(0);
    const auto left = static_cast<uint64_t>(std::max<int64_t>(*most - used, 0));
    limits.free_bytes = std::min(left, limits.free_bytes.value_or(left));
  }
}

}  // namespace

// A line is "ID:CONTROLLERS:PATH". A container may see only the top of that path, so every level is tried.
GroupLimits group_limits(const fs::path& membership, const fs::path& mount) {
  GroupLimits limits;
  for (const std::string& line : split(read_start(membership, kGroupFileBytes), '\n')) {
    const size_t first = line.find(':') + 1;
    const size_t second = line.find(':', first);
    if (second == std::string::npos) continue;
    const std::string controllers = line.substr(first, second - first);
    fs::path group = mount / controllers;
    tighten(limits, group, controllers.empty());
    for (const std::string& level : split(line.substr(second + 1), '/'))
      tighten(limits, group /= level, controllers.empty());
  }
  return limits;
}

}  // namespace hatviz

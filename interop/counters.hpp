// What the emulator counts as a kernel runs. docs/emulator.md defines each. They are counts of PTX, never a
// time.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace hatviz {

struct Counters {
  uint64_t warp_instructions = 0;
  uint64_t thread_instructions = 0;
  uint64_t fp64_instructions = 0;
  uint64_t global_requests = 0;
  uint64_t global_sectors = 0;
  uint64_t least_global_sectors = 0;  ///< that the same bytes would take if they lay side by side
  uint64_t shared_requests = 0;
  uint64_t shared_wavefronts = 0;
  uint64_t bank_conflicts = 0;
  uint64_t issue_slots = 0;
  uint64_t longest_warp_instructions = 0;

  /// From 0 to 1.
  double lane_efficiency() const {
    return warp_instructions == 0
               ? 0
               : static_cast<double>(thread_instructions) / 32 / static_cast<double>(warp_instructions);
  }
  void add(const Counters& other);
  bool operator==(const Counters&) const = default;
};

struct CounterField {
  std::string_view name;  ///< in reports
  uint64_t Counters::*member;
};
constexpr std::array kCounterFields{
    CounterField{"warp_instructions", &Counters::warp_instructions},
    CounterField{"thread_instructions", &Counters::thread_instructions},
    CounterField{"fp64_instructions", &Counters::fp64_instructions},
    CounterField{"global_requests", &Counters::global_requests},
    CounterField{"global_sectors", &Counters::global_sectors},
    CounterField{"least_global_sectors", &Counters::least_global_sectors},
    CounterField{"shared_requests", &Counters::shared_requests},
    CounterField{"shared_wavefronts", &Counters::shared_wavefronts},
    CounterField{"bank_conflicts", &Counters::bank_conflicts},
    CounterField{"issue_slots", &Counters::issue_slots},
    CounterField{"longest_warp_instructions", &Counters::longest_warp_instructions},
};

inline void Counters::add(const Counters& other) {
  const uint64_t longest = std::max(longest_warp_instructions, other.longest_warp_instructions);
  for (const CounterField& field : kCounterFields) this->*field.member += other.*field.member;
  longest_warp_instructions = longest;
}

/// For code inlined from the toolkit's headers, it is the line that called it. 0 where the PTX does not say.
struct SourceLine {
  std::string file;
  int line = 0;

  auto operator<=>(const SourceLine&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

/// One warp's load or store. Its pointers last only for the call that it is given to.
struct MemoryRequest {
  const SourceLine* where;
  bool is_shared;
  bool is_write;
  unsigned warp;
  uint32_t lanes;             ///< a bit for each that takes part
  const uint64_t* addresses;  ///< for each lane; in shared memory, offsets
  unsigned bytes;             ///< for each lane
};
using RequestObserver = std::function<void(const MemoryRequest&)>;

/// Of one launch, or summed over a kernel's launches.
struct KernelProfile {
  Counters total{};
  std::map<SourceLine, Counters> lines{};

  void add(const KernelProfile& other) {
    total.add(other.total);
    for (const auto& [line, counters] : other.lines) lines[line].add(counters);
  }
};

}  // namespace hatviz

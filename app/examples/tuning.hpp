// What is fastest on a device, as `hatviz tune` found it, and the search that finds it.
#pragma once

#include <functional>
#include <set>

#include "app/examples/example.hpp"

namespace hatviz {

struct Tuning {
  const KernelVariant* kernel;
  Knobs knobs{};

  /// "TUNABLE COLUMNS=16 ROWS=8"
  std::string describe() const;
};

/// From the text of a stored one. Throws InputError.
Tuning parse_tuning(const ExampleInfo& example, const DeviceInfo& device, std::string_view text);
/// For this device, its driver and these kernels' sources; null if there is none. A file is read once, and a
/// damaged one gets a warning on standard error.
const Tuning* stored_tuning(const ExampleInfo& example, const DeviceInfo& device);
/// The kernel with its stored knobs, if it is the one that won.
Tuning tuned(const KernelVariant& kernel, const DeviceInfo& device);
/// Each has a file of its own, which is replaced in one step. Returns its path. Throws InputError.
fs::path store_tuning(const ExampleInfo& example, const DeviceInfo& device, const Tuning& tuning);

struct Search {
  double seconds;
  std::set<std::string> shunned;  ///< the descriptions of candidates that have ended a process
  std::function<void(const std::string& candidate)> starting;
  /// With a time of 0, and the reason, for one that is wrong or does not run.
  std::function<void(const std::string& candidate, double ms, const std::string& problem)> finished;
};

struct Found {
  Tuning best;
  double best_ms;
  Tuning untuned;
  double untuned_ms;
  std::string size;
};

/// For a compute example. Throws DeviceLost, and BackendError if no kernel is right.
Found search_tuning(const ExampleInfo& example, Device& device, const Search& search);

}  // namespace hatviz

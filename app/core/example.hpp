// What an example is to the front ends: its description, and the few things that every example does. The rest
// is optional: see capability.hpp.
#pragma once

#include "app/core/benchmark.hpp"
#include "app/core/navigator.hpp"
#include "app/core/runner.hpp"
#include "app/core/trial.hpp"

namespace hatviz {

/// A built-in bookmark.
struct Place {
  std::string_view title;
  Assignments values;
  std::string_view thumbnail{};  ///< a JPEG, for a place that is shown in a gallery
};

struct ExampleDescription {
  std::string_view name;
  std::string_view alias{};
  std::string_view title;
  std::string_view summary;
  std::span<const Parameter> parameters;
  std::span<const KernelVariant> kernels;  ///< from the plainest to the fastest
  std::span<const Place> places{};
  const Navigator* navigator = nullptr;
};

/// There is one immutable object for each example, which any thread may use.
class Example : public ExampleDescription, public Capable {
 public:
  explicit Example(const ExampleDescription& description) : ExampleDescription(description) {}

  virtual std::unique_ptr<Runner> create(Device& device, const KernelVariant& kernel) const = 0;
  /// Changes the parameters whose defaults depend on those just `assigned`.
  virtual void follow(Params& /*params*/, const Assignments& /*assigned*/) const {}
  /// Settles the `auto` values that a window chooses differently.
  virtual Params for_window(Params params, const DeviceInfo& /*device*/) const { return params; }
  /// Throws InputError for parameters and a size that are each valid, but not together.
  virtual void validate(const Scene& /*scene*/) const {}
  /// What the user should know about this scene's result; usually empty.
  virtual std::string caveat(const Scene& /*scene*/) const { return ""; }
  /// Whether the picture depends on the scene's time.
  virtual bool animates(const Params& /*params*/) const { return false; }
  /// Of the arrays that Runner::dump() may give.
  virtual std::vector<std::string_view> array_names(const Params& params) const = 0;

  /// For `selftest`: small, and at sizes that fit no tile. The last is the largest.
  virtual std::vector<Trial> awkward_trials() const = 0;
  /// Long enough to time the fastest kernel, and short enough for the plainest.
  virtual Trial timed_trial(const DeviceInfo& device) const = 0;
  virtual Benchmark benchmark(const BenchmarkRequest& request) const = 0;

  /// `params` with the values set as a user would set them. Throws InputError.
  Params assign(Params params, const Assignments& values) const;
  /// What to assign to get from one to the other.
  Assignments changes(const Params& from, const Params& to) const;
  /// The same subject and look, seen whole.
  Params overview(const Params& params) const;
  Scene scene_of(const Trial& trial) const { return {assign(Params(parameters), trial.values), trial.size}; }

  /// By name in any letter case; null for an empty name, "auto", or a ladder's "all". Throws InputError.
  const KernelVariant* find_kernel(std::string_view kernel_name) const;
  /// The last in full precision that the device runs.
  const KernelVariant& fastest_kernel(const DeviceInfo& device) const;
  /// The named one, or else the tuned one, or else the fastest. Throws BackendError if the device cannot run
  /// the named one.
  const KernelVariant& choose_kernel(std::string_view kernel_name, const DeviceInfo& device) const;
};

}  // namespace hatviz

// What an example is to the front ends. They know no example by name.
#pragma once

#include <limits>
#include <memory>

#include "app/examples/benchmark.hpp"
#include "app/examples/navigator.hpp"
#include "interop/pixel_buffer.hpp"
#include "kernels/variant.hpp"

namespace hatviz {

/// Work is cancelled by not asking for the next slice.
struct Budget {
  double ms = std::numeric_limits<double>::infinity();
};

struct Progress {
  bool has_news = false;  ///< resolve() would give a picture worth showing
  bool complete = false;
  double fraction = 0;    ///< of the whole work
  double coarseness = 1;  ///< the widest distance between samples, in pixels
};

struct Figure {
  std::string key;  ///< in the report's `result`
  std::string label;
  Value value;
};

struct Measurement {
  double work = 0;  ///< per second, this is in `unit`
  std::string unit;
  double compute_ms = 0;
  std::vector<Figure> figures;
};

struct CheckResult {
  bool passed = false;
  double max_error = 0;
  double tolerance = 0;
  std::string detail;
  double sequential_ms = 0;
};

/// An array for --dump, in C order.
struct NamedArray {
  std::string name;
  std::string type;  ///< in NumPy's spelling, such as "<u4"
  std::vector<size_t> shape;
  std::string bytes;
};

/// One example at work on one device, used by one thread.
class Example {
 public:
  virtual ~Example() = default;

  /// Keeps whatever work the new scene can use. With `progressive`, rough pictures come first.
  /// After it throws, nothing else may be called until it succeeds.
  virtual void configure(const Scene& scene, bool progressive) = 0;
  /// Forgets the work done, so that it can be timed again, with no rough pictures.
  virtual void restart() = 0;
  /// The heavy work, for about the budget. An unlimited budget completes it.
  virtual Progress advance(const Budget& budget) = 0;
  /// A short kernel that writes every pixel and reads none. Only after advance() has had news.
  virtual void resolve(const Target& target) = 0;

  // These need a complete picture, and are never timed.
  virtual Measurement measure() = 0;
  virtual CheckResult check(std::span<const uint32_t> pixels) = 0;
  virtual std::vector<NamedArray> dump() = 0;
};

using Assignments = std::vector<std::pair<std::string_view, std::string>>;

struct Place {
  std::string_view title;
  Assignments values;
};

/// A row of the table of examples.
struct ExampleInfo {
  std::string_view name;
  std::string_view title;
  std::string_view summary;
  std::span<const Parameter> parameters;
  std::span<const KernelVariant> kernels;  ///< from the plainest to the fastest
  std::span<const Place> places;           ///< built-in bookmarks
  const Navigator* navigator;
  std::unique_ptr<Example> (*create)(Device& device, const KernelVariant& kernel);
  /// Changes parameters whose defaults depend on those just `assigned`.
  void (*follow)(Params& params, const Assignments& assigned);
  /// Throws InputError for parameters and a size that are each valid, but not together.
  void (*validate)(const Scene& scene);
  /// What the user should know about this scene's result; usually empty.
  std::string (*caveat)(const Scene& scene);
  bool (*animates)(const Params& params);
  Benchmark (*benchmark)(const BenchmarkRequest& request);

  /// `params` with the values set as a user would set them. Throws InputError.
  Params assign(Params params, const Assignments& values) const;
  /// By name in any letter case; null for an empty name or "auto". Throws InputError.
  const KernelVariant* find_kernel(std::string_view kernel_name) const;
  /// The named one, or else the fastest that the device runs. Throws BackendError if it cannot run the named
  /// one.
  const KernelVariant& choose_kernel(std::string_view kernel_name, const DeviceInfo& device) const;
};

/// The first is the default.
std::span<const ExampleInfo* const> examples();
/// Any letter case; null if there is none.
const ExampleInfo* find_example(std::string_view name);

}  // namespace hatviz

// What a compute example offers beyond a picture: one problem, solved by each of its kernels in turn.
#pragma once

#include <functional>
#include <optional>

#include "app/examples/example.hpp"

namespace hatviz {

/// For an Example that has been configured without rough pictures.
class Ladder {
 public:
  /// "1024x1024"
  virtual std::string size_text() const = 0;
  /// Runs the sequential version, which Example::check() compares with. Returns its milliseconds.
  virtual double run_sequential(const std::function<void(double fraction)>& progress) = 0;
  /// Changes the kernel, and leaves the inputs on the device. Throws InputError if its scratch cannot fit.
  virtual void use(const KernelVariant& kernel) = 0;
  /// The kernel, once, and to its end.
  virtual void run() = 0;
  /// For an example that memory limits: the GB/s of a plain copy.
  virtual std::optional<double> measure_copy() = 0;

 protected:
  ~Ladder() = default;
};

struct Excerpt {
  std::string_view text;  ///< the whole file
  size_t start;           ///< of the comment above the kernel
};
Excerpt source_of(const KernelVariant& kernel);

}  // namespace hatviz

// A compute example: one problem, solved by each of its kernels in turn. It runs in the terminal, and its
// picture is a sheet of charts.
#pragma once

#include <functional>
#include <optional>

#include "app/core/example.hpp"

namespace hatviz {

class Ladder {
 public:
  virtual ~Ladder() = default;
  /// How many runs are timed, unless the user says.
  virtual int default_runs() const = 0;
  /// The values that open these files as its inputs, in order. Throws InputError.
  virtual Assignments open_arrays(const std::vector<fs::path>& paths) const = 0;
};

/// The capability of such an example's runners, once they are configured without rough pictures.
class LadderControls {
 public:
  virtual ~LadderControls() = default;
  /// "1024x1024"
  virtual std::string size_text() const = 0;
  /// Runs the sequential version, which Runner::check() compares with. Returns its milliseconds.
  virtual double run_sequential(const std::function<void(double fraction)>& progress) = 0;
  /// Changes the kernel, and leaves the inputs on the device. Throws InputError if its scratch cannot fit.
  virtual void use(const KernelVariant& kernel) = 0;
  /// The kernel, once, and to its end.
  virtual void run() = 0;
  /// For an example that memory limits: the GB/s of a plain copy.
  virtual std::optional<double> measure_copy() = 0;
};

}  // namespace hatviz

// The table of nbody's kernels, and the two ways to find the forces with each: the direct sum and the tree.
#pragma once

#include <memory>
#include <span>

#include "kernels/nbody/bodies.hpp"
#include "kernels/nbody/layout.h"
#include "kernels/variant.hpp"

namespace hatviz::nbody {

/// From the plainest to the fastest.
std::span<const KernelVariant> variants();
/// The one that is quicker for this many bodies. It is estimated and not timed, so that every run chooses
/// alike.
Solver faster_solver(const DeviceInfo& device, size_t count);
/// About how many bodies the tree moves by a step in that time. It too is an estimate.
double bodies_per_step(const DeviceInfo& device, double seconds);

/// Where a solver keeps its tree, for an overlay.
struct TreeLayout {
  DeviceSpan order;    ///< the bodies' numbers, along the curve
  DeviceSpan extents;  ///< a walk reads a node's to judge it. They start at level 1
  size_t extent_bytes;
  NbodyLevels levels;
};

class ForceSolver {
 public:
  /// The knobs apply in float. Throws OutOfMemory, and as TunedKernel.
  static std::unique_ptr<ForceSolver> create(Device& device, const KernelVariant& variant, const Knobs& knobs,
                                             Arithmetic arithmetic, Solver solver, unsigned count);
  virtual ~ForceSolver() = default;

  /// Few enough to interrupt, and enough to fill the device. begin() may change it.
  virtual unsigned targets_per_launch() const = 0;
  /// Once for these positions, before pull().
  virtual void begin(DeviceSpan positions, double theta, double softening2) = 0;
  /// The range starts at a multiple of targets_per_launch(), and is no longer. Its order is the solver's own,
  /// but forces are written in the bodies' order.
  virtual void pull(DeviceSpan forces, DeviceSpan positions, const NbodyRange& range, double softening2) = 0;
  virtual std::optional<TreeLayout> tree() const { return std::nullopt; }
};

}  // namespace hatviz::nbody

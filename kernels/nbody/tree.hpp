// Builds and walks the Barnes-Hut tree of tree.cu.
#pragma once

#include "interop/buffer.hpp"
#include "kernels/nbody/bodies.hpp"
#include "kernels/nbody/layout.h"

namespace hatviz::nbody {

template <class Real>
struct Tree {
  /// Throws OutOfMemory.
  Tree(Device& owner, unsigned bodies);

  void build(DeviceSpan positions, double theta, Real softening2);
  /// The range is in the tree's order, and starts at a whole group. Forces are written in the bodies' own.
  void walk(DeviceSpan forces, const NbodyRange& range, Real softening2);

  Device& device;
  unsigned count;
  unsigned sort_run;
  NbodyLevels levels;
  Buffer<NbodyLevels> device_levels;
  Buffer<uint32_t> bounds;
  Buffer<uint32_t> counters;
  std::array<Buffer<uint64_t>, 2> keys;
  std::array<Buffer<uint32_t>, 2> orders;  ///< the first is the result
  Buffer<Four<Real>> sorted;
  Buffer<Four<Real>> centres;
  Buffer<std::array<Four<Real>, 2>> boxes;
  Buffer<std::array<Real, 2>> extents;
};

}  // namespace hatviz::nbody

// The tuned CPU versions of the direct sum, the tree walk and the last pass over the picture.
#pragma once

#include "kernels/nbody/tree.hpp"
#include "support/geometry.hpp"

namespace hatviz::nbody::simd {

constexpr unsigned kWalkersInTask = 4 * NBODY_GROUP;

void sum_directly(Device& device, DeviceSpan forces, DeviceSpan positions, const NbodyRange& range,
                  float softening2);
void sum_directly(Device& device, DeviceSpan forces, DeviceSpan positions, const NbodyRange& range,
                  double softening2);
void walk(const Tree<float>& tree, DeviceSpan forces, const NbodyRange& range, float softening2);
void walk(const Tree<double>& tree, DeviceSpan forces, const NbodyRange& range, double softening2);

/// The arguments of glow_compose.
struct Composition {
  Size size;
  DeviceSpan pixels, light, pyramid, trails;
  float glow, stamp, trail_light;
};
void compose(Device& device, const Composition& job);

}  // namespace hatviz::nbody::simd

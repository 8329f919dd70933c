// The tuned CPU versions of the direct sum and the tree walk.
#pragma once

#include "kernels/nbody/tree.hpp"

namespace hatviz::nbody::simd {

void sum_directly(Device& device, DeviceSpan forces, DeviceSpan positions, const NbodyRange& range,
                  float softening2);
void sum_directly(Device& device, DeviceSpan forces, DeviceSpan positions, const NbodyRange& range,
                  double softening2);
void walk(const Tree<float>& tree, DeviceSpan forces, const NbodyRange& range, float softening2);
void walk(const Tree<double>& tree, DeviceSpan forces, const NbodyRange& range, double softening2);

}  // namespace hatviz::nbody::simd

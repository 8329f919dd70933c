// The sum of two vectors.
#pragma once

#include "kernels/compute/schedule.hpp"

namespace hatviz::vecadd {

std::span<const KernelVariant> variants();
/// The length of the rows into which a picture folds a vector.
int64_t columns_for(size_t n);

struct Shape {
  unsigned n;
  unsigned block;
};

unsigned automatic_block(const compute::Schedule& schedule);
void add(compute::Schedule& schedule, const KernelVariant& variant, Shape shape, const DeviceSpan& a,
         const DeviceSpan& b, const DeviceSpan& c);
/// c = a, as fast as the device can.
void copy(compute::Schedule& schedule, unsigned n, const DeviceSpan& a, const DeviceSpan& c);

compute::Sequential reference(std::span<const float> a, std::span<const float> b, std::span<double> c);

}  // namespace hatviz::vecadd

#include "kernels/vecadd/vecadd.hpp"

#include "modules/vecadd.hpp"

namespace hatviz::vecadd {
namespace {

using Needs = KernelVariant::Needs;
using Grade = KernelVariant::Grade;

constexpr size_t kRun = 1 << 16;

constexpr std::array kKnobs{Knob{"BLOCK", 512, 32, 1024}};

// clang-format off
constexpr std::array kVariants{
    KernelVariant{"plain", "one thread for each element", Needs::nothing, "vecadd/vecadd.cu", "vecadd_plain"},
    KernelVariant{"stride", "a grid that fits the device, and strides through the data", Needs::nothing, "vecadd/vecadd.cu", "vecadd_stride"},
    KernelVariant{"vector", "four elements in each load and store", Needs::nothing, "vecadd/vecadd.cu", "vecadd_vector", Grade::full, kKnobs},
    KernelVariant{"simd", "long runs of elements on each core, in vectors", Needs::host, "vecadd/vecadd.cpp", "add_run"},
    KernelVariant{"broken", "wrong on purpose: it skips the last element", Needs::nothing, "vecadd/vecadd.cu", "vecadd_broken", Grade::wrong},
};
// clang-format on

// On a CPU, a thread wants a long run of memory to itself. The compiler turns this loop into vector code, and
// the cache's prefetcher sees three steady streams.
void add_run(float* __restrict__ c, const float* a, const float* b, size_t count) {
  for (size_t i = 0; i < count; ++i) c[i] = a[i] + b[i];
}

}  // namespace

std::span<const KernelVariant> variants() {
  return kVariants;
}

unsigned automatic_block(const compute::Schedule& schedule) {
  return std::min(schedule.knob(kKnobs[0]), schedule.device().info().most_block_threads);
}

void add(compute::Schedule& schedule, const KernelVariant& variant, Shape shape, const DeviceSpan& a,
         const DeviceSpan& b, const DeviceSpan& c) {
  const size_t n = shape.n;
  const double cost = 2.0 * shape.n;
  const DeviceInfo& info = schedule.device().info();
  if (variant.is_host_code()) {
    schedule.add_tasks("vecadd_simd", divide_up(n, kRun), cost, [&, n](size_t task) {
      const size_t first = task * kRun;
      add_run(c.host_pointer<float>() + first, a.host_pointer<float>() + first,
              b.host_pointer<float>() + first, std::min(kRun, n - first));
    });
  } else if (variant.name == "stride") {
    const Geometry geometry = compute::line_of(std::min<size_t>(n, info.threads_to_fill), shape.block);
    schedule.add({modules::vecadd(), variant.function, geometry, cost}, c, a, b, shape.n,
                 geometry.grid.x * shape.block);
  } else {
    const size_t threads = variant.name == "vector" ? divide_up<size_t>(n, 4) : n;
    schedule.add({modules::vecadd(), variant.function, compute::line_of(threads, shape.block), cost}, c, a, b,
                 shape.n);
  }
}

void copy(compute::Schedule& schedule, unsigned n, const DeviceSpan& a, const DeviceSpan& c) {
  if (!schedule.device().info().is_host) {
    schedule.add({modules::vecadd(), "vecadd_copy", compute::line_of(divide_up(n, 4U)), 1.0 * n}, c, a, n);
    return;
  }
  schedule.add_tasks("vecadd_copy", divide_up<size_t>(n, kRun), n, [&, n](size_t task) {
    const size_t first = task * kRun;
    std::copy_n(a.host_pointer<float>() + first, std::min(kRun, n - first), c.host_pointer<float>() + first);
  });
}

}  // namespace hatviz::vecadd

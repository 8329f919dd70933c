#include "kernels/vecadd/vecadd.hpp"

#include <bit>
#include <cmath>

#include "modules/vecadd/all.hpp"

namespace hatviz::vecadd {
namespace {

using compute::Schedule;

constexpr size_t kRun = 1 << 16;  ///< the elements in a task on the host
constexpr double kCostPerElement = 2;

constexpr std::array kKnobs{Knob{"BLOCK", 512, 32, 1024}};

struct Plan {
  void (*add)(Schedule&, const KernelCode&, Shape, const DeviceSpan& a, const DeviceSpan& b,
              const DeviceSpan& c);
};

template <size_t Elements>
void thread_for_each(Schedule& schedule, const KernelCode& code, Shape shape, const DeviceSpan& a,
                     const DeviceSpan& b, const DeviceSpan& c) {
  const Geometry geometry = compute::line_of(divide_up<size_t>(shape.n, Elements), shape.block);
  schedule.add({code.kernel(), geometry, kCostPerElement * shape.n,
                runs_of(Elements * shape.block, 0, shape.n, columns_for(shape.n))},
               c, a, b, shape.n);
}

void threads_to_fill_device(Schedule& schedule, const KernelCode& code, Shape shape, const DeviceSpan& a,
                            const DeviceSpan& b, const DeviceSpan& c) {
  const Geometry geometry =
      compute::line_of(std::min<size_t>(shape.n, schedule.device().info().threads_to_fill), shape.block);
  const auto strides = [shape, stride = int64_t{geometry.grid.x} * shape.block](Dim3 block,
                                                                                Patches& patches) {
    for (int64_t first = int64_t{block.x} * shape.block; first < shape.n; first += stride)
      add_run(patches, first, std::min<int64_t>(shape.block, shape.n - first), columns_for(shape.n));
  };
  schedule.add({code.kernel(), geometry, kCostPerElement * shape.n, {strides}}, c, a, b, shape.n,
               geometry.grid.x * shape.block);
}

// On a CPU, a thread wants a long run of memory to itself. The compiler turns this loop into vector code, and
// the cache's prefetcher sees three steady streams.
void sum_run(float* __restrict__ c, const float* a, const float* b, size_t count) {
  for (size_t i = 0; i < count; ++i) c[i] = a[i] + b[i];
}

void task_for_each_run(Schedule& schedule, const KernelCode& /*code*/, Shape shape, const DeviceSpan& a,
                       const DeviceSpan& b, const DeviceSpan& c) {
  const size_t n = shape.n;
  schedule.add_tasks(
      "vecadd_simd", divide_up(n, kRun), kCostPerElement * shape.n,
      [&, n](size_t task) {
        const size_t first = task * kRun;
        sum_run(c.host_pointer<float>() + first, a.host_pointer<float>() + first,
                b.host_pointer<float>() + first, std::min(kRun, n - first));
      },
      runs_of(kRun, 0, shape.n, columns_for(n)));
}

}  // namespace

int64_t columns_for(size_t n) {
  return static_cast<int64_t>(std::bit_ceil(static_cast<size_t>(std::ceil(std::sqrt(n)))));
}

std::span<const KernelVariant> variants() {
  using Needs = KernelVariant::Needs;
  using Grade = KernelVariant::Grade;
  // clang-format off
  static const std::vector<KernelVariant> table{
      {"plain", "one thread for each element",
       Needs::nothing, {modules::vecadd, "vecadd_plain"}, Plan{thread_for_each<1>}},
      {"stride", "a grid that fits the device, and strides through the data",
       Needs::nothing, {modules::vecadd, "vecadd_stride"}, Plan{threads_to_fill_device}},
      {"vector", "four elements in each load and store",
       Needs::nothing, {modules::vecadd, "vecadd_vector"}, Plan{thread_for_each<4>}, Grade::full, kKnobs},
      {"simd", "long runs of elements on each core, in vectors",
       Needs::host, {"vecadd/vecadd.cpp", "sum_run"}, Plan{task_for_each_run}},
      {"broken", "wrong on purpose: it skips the last element",
       Needs::nothing, {modules::vecadd, "vecadd_broken"}, Plan{thread_for_each<1>}, Grade::wrong},
  };
  // clang-format on
  return table;
}

unsigned automatic_block(const Schedule& schedule) {
  return std::min(schedule.knob(kKnobs[0]), schedule.device().info().most_block_threads);
}

void add(Schedule& schedule, const KernelVariant& variant, Shape shape, const DeviceSpan& a,
         const DeviceSpan& b, const DeviceSpan& c) {
  variant.plan_as<Plan>().add(schedule, variant.code, shape, a, b, c);
}

void copy(Schedule& schedule, unsigned n, const DeviceSpan& a, const DeviceSpan& c) {
  if (!schedule.device().info().is_host) {
    schedule.add({{modules::vecadd(), "vecadd_copy"}, compute::line_of(divide_up(n, 4U)), 1.0 * n}, c, a, n);
    return;
  }
  schedule.add_tasks("vecadd_copy", divide_up<size_t>(n, kRun), n, [&, n](size_t task) {
    const size_t first = task * kRun;
    std::copy_n(a.host_pointer<float>() + first, std::min(kRun, n - first), c.host_pointer<float>() + first);
  });
}

}  // namespace hatviz::vecadd

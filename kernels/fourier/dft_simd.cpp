// The discrete Fourier transform on the processor, with a frequency in each vector lane.
#include <algorithm>

#include "kernels/fourier/fourier.hpp"
#include "kernels/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/fourier/dft_simd.cpp"
// clang-format off: the first includes this file again for each instruction set
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "kernels/compute/tile-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace hatviz::fourier::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kFrequencies = 2 * hn::MaxLanes(hn::ScalableTag<float>());

// The direct sum, as dft_blocked does it, for two vectors of frequencies. A run of terms is then a small
// matrix product: its real and imaginary parts times those of the nearby roots.
void sum_frequencies(size_t n, size_t first, const float* roots, const float* in, float* out) {
  constexpr size_t kRun = 128;
  const hn::ScalableTag<float> floats;
  HWY_ALIGN float near[kRun][2][kFrequencies];
  size_t leaps[kFrequencies];
  for (size_t lane = 0; lane < kFrequencies; ++lane) {
    const size_t k = (first + lane) % n;
    size_t turn = 0;
    for (size_t j = 0; j < std::min(kRun, n); ++j, turn = turn + k < n ? turn + k : turn + k - n) {
      near[j][0][lane] = roots[2 * turn];
      near[j][1][lane] = roots[2 * turn + 1];
    }
    leaps[lane] = turn;
  }
  size_t turns[kFrequencies] = {};
  HWY_ALIGN float sums[2][kFrequencies] = {};
  for (size_t start = 0; start < n; start += kRun) {
    HWY_ALIGN float far[2][kFrequencies];
    for (size_t lane = 0; lane < kFrequencies; ++lane) {
      far[0][lane] = roots[2 * turns[lane]];
      far[1][lane] = roots[2 * turns[lane] + 1];
      turns[lane] += leaps[lane] - (turns[lane] + leaps[lane] < n ? 0 : n);
    }
    HWY_ALIGN float parts[2][2 * kFrequencies];
    compute::HWY_NAMESPACE::multiply_tile<2, 4>({in + 2 * start, 1, 2}, near[0][0], std::min(kRun, n - start),
                                                [&](size_t r, size_t v, auto sum) HWY_ATTR {
                                                  hn::Store(sum, floats, parts[r] + v * kFrequencies / 2);
                                                });
    for (size_t lane = 0; lane < kFrequencies; ++lane) {
      const float re = parts[0][lane] - parts[1][kFrequencies + lane];
      const float im = parts[0][kFrequencies + lane] + parts[1][lane];
      sums[0][lane] += re * far[0][lane] - im * far[1][lane];
      sums[1][lane] += re * far[1][lane] + im * far[0][lane];
    }
  }
  for (size_t lane = 0; lane < std::min(kFrequencies, n - first); ++lane) {
    out[2 * (first + lane)] = sums[0][lane];
    out[2 * (first + lane) + 1] = sums[1][lane];
  }
}

void add_dft(compute::Schedule& schedule, Shape shape, const DeviceSpan& roots, const DeviceSpan& in,
             const DeviceSpan& out) {
  const size_t n = shape.n;
  const size_t groups = divide_up(n, kFrequencies);
  schedule.add_tasks("dft_simd", shape.batch * groups,
                     3.0 * static_cast<double>(shape.points()) * shape.n / kFrequencies,
                     [&, n, groups](size_t task) {
                       const size_t start = task / groups * 2 * n;
                       sum_frequencies(n, task % groups * kFrequencies, roots.host_pointer<float>(),
                                       in.host_pointer<float>() + start, out.host_pointer<float>() + start);
                     },
                     {[n, groups](Dim3 task, Patches& patches) {
                       const size_t first = task.x % groups * kFrequencies;
                       patches.push_back({static_cast<int64_t>(task.x / groups * n + first), 0,
                                          static_cast<int64_t>(std::min(kFrequencies, n - first)), 1});
                     }});
}

}  // namespace hatviz::fourier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hatviz::fourier {

HWY_EXPORT(add_dft);

void dft_simd(compute::Schedule& schedule, Shape shape, const DeviceSpan& roots, const DeviceSpan& in,
              const DeviceSpan& out) {
  HWY_DYNAMIC_DISPATCH(add_dft)(schedule, shape, roots, in, out);
}

}  // namespace hatviz::fourier
#endif

// The CPU's ceiling: twelve independent vectors of multiply-adds on every thread, all in registers.
#include <atomic>

#include "kernels/peak/peak.hpp"
#include "kernels/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/peak/peak_simd.cpp"
// clang-format off: the first includes this file again for each instruction set
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace hatviz::peak::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

double run_chains(Device& device) {
  constexpr size_t kVectors = 12;
  constexpr size_t kRounds = 50'000;
  const hn::ScalableTag<float> floats;
  const size_t tasks = 64 * static_cast<size_t>(device.info().units);
  std::atomic<float> kept;  // so that the compiler cannot drop the work
  device.run_tasks("peak_simd", tasks, [&](size_t task) HWY_ATTR {
    hn::Vec<decltype(floats)> chains[kVectors];
    for (size_t k = 0; k < kVectors; ++k) chains[k] = hn::Iota(floats, static_cast<float>(task + k));
    for (size_t round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
      for (auto& chain : chains) chain = hn::MulAdd(chain, hn::Set(floats, 0.999F), hn::Set(floats, 0.001F));
    }
    auto sum = hn::Zero(floats);
    for (const auto& chain : chains) sum += chain;
    kept = hn::GetLane(hn::SumOfLanes(floats, sum));
  });
  return static_cast<double>(tasks * kRounds * kVectors * hn::Lanes(floats));
}

}  // namespace hatviz::peak::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hatviz::peak {

HWY_EXPORT(run_chains);

double run_simd_chains(Device& device) {
  return HWY_DYNAMIC_DISPATCH(run_chains)(device);
}

}  // namespace hatviz::peak
#endif

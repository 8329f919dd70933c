#include "kernels/peak/peak.hpp"

#include "modules/peak_double.hpp"
#include "modules/peak_float.hpp"
#include "support/geometry.hpp"

namespace hatviz::peak {
namespace {

constexpr unsigned kPeakBlock = 256;

template <class Real>
void launch_chains(Device& device, Buffer<Real>& sums, unsigned rounds, Real factor, Real addend) {
  device.launch(Kernel(sizeof(Real) == 4 ? modules::peak_float() : modules::peak_double(), "peak_fma"),
                {{static_cast<unsigned>(sums.size() / kPeakBlock)}, {kPeakBlock}}, sums, rounds, factor,
                addend);
}

/// `launch` returns the FMAs that it does.
double best_rate(Device& device, const std::function<double()>& launch) {
  constexpr int kLaunches = 12;  // enough for the clocks to rise
  double best = 0;
  device.finish();
  device.take_activity();
  for (int i = 0; i < kLaunches; ++i) {
    const double fmas = launch();
    device.finish();
    best = std::max(best, 1e3 * fmas / device.take_activity().kernel_ms());
  }
  return best;
}

template <class Real>
double measure_kernel(Device& device, double estimate_per_s) {
  constexpr double kPeakSeconds = 0.025;
  Buffer<Real> sums(device, divide_up<uint64_t>(4 * device.info().threads_to_fill, kPeakBlock) * kPeakBlock,
                    "the FMA loop");
  const double fmas_per_round = static_cast<double>(sums.size()) * kFmasPerRound;
  const auto rounds = static_cast<unsigned>(std::max(1.0, estimate_per_s * kPeakSeconds / fmas_per_round));
  return best_rate(device, [&] {
    launch_chains<Real>(device, sums, rounds, 0.999F, 0.001F);
    return fmas_per_round * rounds;
  });
}

}  // namespace

void run_fma_chains(Device& device, Buffer<double>& sums, unsigned rounds, double factor, double addend) {
  launch_chains(device, sums, rounds, factor, addend);
}

double measure_double_fma_rate(Device& device) {
  return measure_kernel<double>(device, device.info().double_fma_per_s);
}

double measure_float_fma_rate(Device& device) {
  if (device.info().is_host) return best_rate(device, [&] { return run_simd_chains(device); });
  return measure_kernel<float>(device, device.info().float_fma_per_s);
}

}  // namespace hatviz::peak

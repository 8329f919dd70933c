#include "kernels/peak/peak.hpp"

#include "modules/peak_double.hpp"
#include "support/geometry.hpp"

namespace hatviz::peak {
namespace {

constexpr unsigned kBlock = 256;

}  // namespace

void run_fma_chains(Device& device, Buffer<double>& sums, unsigned rounds, double factor, double addend) {
  device.launch(Kernel(modules::peak_double(), "peak_fma"),
                {{static_cast<unsigned>(sums.size() / kBlock)}, {kBlock}}, sums, rounds, factor, addend);
}

double measure_double_fma_rate(Device& device) {
  constexpr double kLaunchSeconds = 0.025;
  constexpr int kLaunches = 12;  // enough for the clocks to rise
  Buffer<double> sums(device, divide_up<uint64_t>(4 * device.info().threads_to_fill, kBlock) * kBlock,
                      "the FMA loop");
  const double fmas_per_round = static_cast<double>(sums.size()) * kFmasPerRound;
  const auto rounds =
      static_cast<unsigned>(std::max(1.0, device.info().double_fma_per_s * kLaunchSeconds / fmas_per_round));
  double best = 0;
  device.finish();
  device.take_activity();
  for (int launch = 0; launch < kLaunches; ++launch) {
    run_fma_chains(device, sums, rounds, 0.999, 0.001);
    device.finish();
    best = std::max(best, 1e3 * fmas_per_round * rounds / device.take_activity().kernel_ms());
  }
  return best;
}

}  // namespace hatviz::peak

#include "kernels/fourier/passes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "kernels/fourier/factors.hpp"
#include "modules/fourier/all.hpp"

namespace hatviz::fourier {
namespace {

/// Of a kernel that holds a block of points, when it needs several passes. The block then still reads about
/// eight neighbours at a time.
constexpr unsigned kWidestOuterRadix = 512;
constexpr unsigned kShortestRadix16 = 32;
constexpr unsigned kLongestRadix16 = 2 * FFT_BLOCK;

std::vector<unsigned> pass_radices(FftMethod method, unsigned n) {
  if (method == FftMethod::radix2) return prime_factors(n);
  if (method == FftMethod::radix8) return fewest_factors(n, 8);
  if (n <= FFT_BLOCK || (method == FftMethod::radix16 && n == kLongestRadix16)) return {n};
  return fewest_factors(n, kWidestOuterRadix);
}

/// How fft_mixed does each butterfly of the pass, with radices up to `widest`.
FftRounds rounds_of(const FftPass& pass, unsigned widest, const DeviceInfo& device) {
  const std::vector<unsigned> radices = fewest_factors(pass.radix, widest);
  FftRounds rounds{};
  rounds.count = static_cast<unsigned>(radices.size());

  // Odd pitches keep neighbouring threads in different banks. The longest length here, 4050, has room for
  // them.
  const unsigned plane_pitch = (pass.radix / radices[0]) | 1;
  rounds.transform_pitch = (radices[0] * plane_pitch) | 1;

  // A block takes what fits, unless that would leave multiprocessors idle. Where neighbours in global memory
  // belong to successive transforms, it takes whole 32-byte sectors of them.
  const bool loads_across = pass.span.value > 1;
  const bool stores_across = pass.stride.value > 1;
  const unsigned group = loads_across || stores_across ? 4 : 1;
  const unsigned share = divide_up(pass.butterflies, 2 * static_cast<unsigned>(device.units));
  const unsigned for_a_warp = divide_up(32 * radices[0], pass.radix);
  rounds.transforms = group * std::min(divide_up(std::max(share, for_a_warp), group),
                                       FFT_BLOCK / rounds.transform_pitch / group);

  for (unsigned k = 0, stride = 1; k < rounds.count; stride *= radices[k++]) {
    const unsigned butterflies = pass.radix / radices[k];
    // Between the ends, 16 transforms side by side meet no bank conflicts, and share their twiddle factors.
    const bool is_across = k == 0                  ? loads_across
                           : k + 1 == rounds.count ? stores_across
                                                   : rounds.transforms >= 16;
    rounds.each[k] = {.radix = divisor_of(radices[k]),
                      .butterflies = butterflies,
                      .pitch = k == 0 ? plane_pitch : butterflies / stride,
                      .root_step = stride * pass.span.value,
                      .is_across = is_across ? 1U : 0U,
                      .neighbours = divisor_of(is_across ? rounds.transforms : butterflies)};
  }
  return rounds;
}

void add_pass(compute::Schedule& schedule, FftMethod method, const FftPass& pass, const DeviceSpan& roots,
              const DeviceSpan& in, const DeviceSpan& out) {
  const size_t points = size_t{pass.butterflies} * pass.radix;
  const double cost = 8 * (std::log2(pass.radix) + 1) * static_cast<double>(points);
  const auto add = [&](const Kernel& kernel, size_t threads, const auto&... arguments) {
    const auto count = static_cast<int64_t>(points);
    const Geometry geometry = compute::line_of(threads, FFT_THREADS);
    schedule.add(
        {kernel, geometry, cost, runs_of(divide_up<int64_t>(count, geometry.grid.x), 0, count, count)}, out,
        in, roots, arguments...);
  };
  if (method == FftMethod::radix2) return add({modules::fourier_fft(), "fft_radix2"}, pass.butterflies, pass);
  if (method == FftMethod::radix8) return add({modules::fourier_fft(), "fft_radix8"}, pass.butterflies, pass);

  if (!std::has_single_bit(pass.radix * pass.span.value)) {
    const FftRounds rounds = rounds_of(pass, method == FftMethod::shared ? 8 : 16, schedule.device().info());
    const size_t blocks = divide_up(pass.butterflies, rounds.transforms);
    return add({modules::fourier_mixed(), "fft_mixed"}, blocks * FFT_THREADS, pass, rounds);
  }
  if (pass.radix == kLongestRadix16)
    return add({modules::fourier_radix16(), "fft_8192"}, size_t{pass.butterflies} * FFT_THREADS);
  const auto exponent = [](unsigned power) { return static_cast<unsigned>(std::countr_zero(power)); };
  add(method == FftMethod::shared ? Kernel(modules::fourier_shared(), "fft_shared")
                                  : Kernel(modules::fourier_radix16(), "fft_radix16"),
      divide_up<size_t>(points, FFT_BLOCK) * FFT_THREADS,
      FftPowerPass{exponent(pass.radix), exponent(pass.span.value), exponent(pass.stride.value),
                   pass.butterflies});
}

}  // namespace

AddTransforms plan_passes(compute::Schedule& schedule, FftMethod method, Shape largest) {
  const unsigned n = largest.n;
  if (method == FftMethod::simd && n >= kShortestSimd) return plan_simd_passes(schedule, largest);
  if (method == FftMethod::simd || n == 1) method = FftMethod::radix8;
  if (method == FftMethod::radix16 && n < kShortestRadix16 && std::has_single_bit(n))
    method = FftMethod::radix8;

  const std::vector<unsigned> radices = pass_radices(method, n);
  const DeviceSpan& roots = roots_of_unity(schedule, n);
  const DeviceSpan& spare =
      schedule.scratch(radices.size() > 1 ? largest.points() * kPointBytes : 0, "the passes");
  return [&schedule, &roots, &spare, method, n, radices](unsigned batch, const DeviceSpan& in,
                                                         const DeviceSpan& out) {
    // The passes write to `out` and `spare` in turn, so that the last writes to `out`.
    const DeviceSpan* from = &in;
    size_t left = radices.size();
    unsigned stride = 1;
    for (const unsigned radix : radices) {
      const DeviceSpan& to = left-- % 2 == 1 ? out : spare;
      add_pass(schedule, method, {radix, divisor_of(n / radix), divisor_of(stride), n / radix * batch}, roots,
               *from, to);
      from = &to;
      stride *= radix;
    }
  };
}

FftDivisor divisor_of(unsigned value) {
  const auto shift = static_cast<unsigned>(31 + std::bit_width(value - 1));
  return {value, static_cast<unsigned>(divide_up<uint64_t>(uint64_t{1} << shift, value)), shift};
}

void put_root(std::span<float> table, size_t index, double step, double steps, double scale) {
  const double angle = -2 * std::numbers::pi * step / steps;
  table[2 * index] = static_cast<float>(scale * std::cos(angle));
  table[2 * index + 1] = static_cast<float>(scale * std::sin(angle));
}

const DeviceSpan& roots_of_unity(compute::Schedule& schedule, unsigned n) {
  return schedule.table(size_t{2} * n, [n](std::span<float> table) {
    for (unsigned i = 0; i < n; ++i) put_root(table, i, i, n);
  });
}

}  // namespace hatviz::fourier

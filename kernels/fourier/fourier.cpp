#include "kernels/fourier/fourier.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/fourier/factors.hpp"
#include "kernels/fourier/passes.hpp"
#include "modules/fourier/all.hpp"

namespace hatviz::fourier {
namespace {

using Needs = KernelVariant::Needs;

constexpr Knob kDftBlock{"BLOCK", 64, 8, 512};
constexpr std::array kDftKnobs{Knob{"RUN", 16, 4, 128}, kDftBlock};

struct DftPlan {
  bool reads_roots;          ///< from a table, which is then its third argument
  double cost_per_term = 0;  ///< in the time of the device's multiply-adds
};

void bluestein(compute::Schedule& schedule, FftMethod method, Shape shape, const DeviceSpan& in,
               const DeviceSpan& out) {
  const size_t n = shape.n;
  const Shape padded{static_cast<unsigned>(working_length(n)), shape.batch};
  const auto phase = [n](size_t j) { return static_cast<double>(j * j % (2 * n)) / static_cast<double>(n); };
  const DeviceSpan& chirp = schedule.table(2 * n, [=](std::span<float> table) {
    for (size_t j = 0; j < n; ++j) put_root(table, j, phase(j), 2);
  });
  const DeviceSpan& filter = schedule.table(size_t{2} * padded.n, [=](std::span<float> table) {
    for (size_t j = 0; j < n; ++j) {
      for (const size_t index : {j, (padded.n - j) % padded.n})
        put_root(table, index, -phase(j), 2, 1.0 / padded.n);
    }
  });
  const DeviceSpan& response = schedule.scratch(padded.n * kPointBytes, "the chirp's spectrum");
  const DeviceSpan& signals = schedule.scratch(padded.points() * kPointBytes, "the padded signals");
  const DeviceSpan& spectra = schedule.scratch(padded.points() * kPointBytes, "the padded spectra");
  const AddTransforms transform = plan_passes(schedule, method, padded);
  const auto modulate = [&](const DeviceSpan& to, Shape to_shape, const DeviceSpan& from,
                            unsigned from_length, const DeviceSpan& factors, float in_sign, float out_sign) {
    const auto count = static_cast<unsigned>(to_shape.points());
    schedule.add({{modules::fourier_fft(), "fft_modulate"}, compute::line_of(count), 8.0 * count}, to, from,
                 factors, divisor_of(to_shape.n), from_length, count, in_sign, out_sign);
  };
  schedule.once([&] { transform(1, filter, response); });
  modulate(signals, padded, in, shape.n, chirp, 1, 1);
  transform(shape.batch, signals, spectra);
  modulate(signals, padded, spectra, padded.n, response, 1, -1);
  transform(shape.batch, signals, spectra);
  modulate(out, shape, spectra, padded.n, chirp, -1, 1);
}

}  // namespace

// clang-format off
std::span<const KernelVariant> dft_variants() {
  static const std::vector<KernelVariant> table{
      {"plain", "a sine and a cosine for each term",
       Needs::nothing, {modules::fourier_dft, "dft_plain"}, DftPlan{false, 30}},
      {"table", "a table of the roots of unity",
       Needs::nothing, {modules::fourier_dft, "dft_table"}, DftPlan{true, 10}},
      {"blocked", "16 roots in registers, and one look-up for each 16 terms",
       Needs::nothing, {modules::fourier_dft, "dft_blocked"}, DftPlan{true, 5}, KernelVariant::Grade::full, kDftKnobs},
      {"simd", "the same, with a frequency in each vector lane",
       Needs::host, {"fourier/dft_simd.cpp", "sum_frequencies"}, DftPlan{true}},
  };
  return table;
}

std::span<const KernelVariant> fft_variants() {
  static const std::vector<KernelVariant> table{
      {"radix2", "a Stockham pass through global memory for each prime factor",
       Needs::nothing, {modules::fourier_fft, "fft_radix2"}, FftMethod::radix2},
      {"radix8", "eight points in registers, and a third of the passes",
       Needs::nothing, {modules::fourier_fft, "fft_radix8"}, FftMethod::radix8},
      {"shared", "radices up to 8 in shared memory, 4096 points to a block",
       Needs::barriers, {modules::fourier_shared, "fft_shared"}, FftMethod::shared},
      {"radix16", "16 points in each thread's registers, and shared memory only to exchange them",
       Needs::barriers, {modules::fourier_radix16, "fft_radix16"}, FftMethod::radix16},
      {"simd", "radices up to 8 in the cache, with an eighth of the transform in each vector lane",
       Needs::host, {"fourier/fft_simd.cpp", "middle_pass"}, FftMethod::simd},
  };
  return table;
}
// clang-format on

void dft(compute::Schedule& schedule, const KernelVariant& variant, Shape shape, const DeviceSpan& in,
         const DeviceSpan& out) {
  if (variant.is_host_code()) return dft_simd(schedule, shape, roots_of_unity(schedule, shape.n), in, out);
  const auto& plan = variant.plan_as<DftPlan>();
  const auto count = static_cast<unsigned>(shape.points());
  const compute::Schedule::Launch launch{
      variant.code.kernel(), compute::line_of(count, schedule.knob(kDftBlock)),
      plan.cost_per_term * count * shape.n, runs_of(schedule.knob(kDftBlock), 0, count, count)};
  if (!plan.reads_roots) return schedule.add(launch, out, in, shape.n, count);
  schedule.add(launch, out, in, roots_of_unity(schedule, shape.n), shape.n, count);
}

void fft(compute::Schedule& schedule, const KernelVariant& variant, Shape shape, const DeviceSpan& in,
         const DeviceSpan& out) {
  const FftMethod method = variant.plan_as<FftMethod>();
  if (!is_smooth(shape.n)) return bluestein(schedule, method, shape, in, out);
  plan_passes(schedule, method, shape)(shape.batch, in, out);
}

Size draw_spectrogram(Device& device, Shape shape, const DeviceSpan& in, const DeviceSpan& out,
                      Buffer<float>& cells) {
  const bool is_of_batch = shape.batch >= 64 && shape.n >= 64;
  const unsigned fewer = device.info().emulated ? 4 : 1;
  const unsigned columns = is_of_batch ? std::min(shape.batch, 1024U) : 640 / fewer;
  const unsigned rows = is_of_batch ? std::min(shape.n / 2, 512U) : 320 / fewer;
  cells.reserve(device, size_t{columns} * rows, "the spectrogram");
  const Geometry geometry = compute::line_of(size_t{columns} * rows);
  const Module& module = modules::fourier_spectrogram();
  if (is_of_batch) {
    device.launch(Kernel(module, "spectrogram_of_batch"), geometry, cells, out, shape.n, shape.batch, columns,
                  rows);
  } else {
    const auto count = static_cast<unsigned>(shape.points());
    const unsigned window =
        std::clamp(static_cast<unsigned>(2.5 * std::sqrt(count)), 1U, std::min(count, 400U));
    device.launch(Kernel(module, "spectrogram_of_signal"), geometry, cells, in, count, window, columns, rows);
  }
  return {static_cast<int>(columns), static_cast<int>(rows)};
}

}  // namespace hatviz::fourier

// Batches of forward, unscaled Fourier transforms of complex floats, stored as real and imaginary in turn.
#pragma once

#include "kernels/compute/schedule.hpp"

namespace hatviz::fourier {

std::span<const KernelVariant> dft_variants();
std::span<const KernelVariant> fft_variants();

struct Shape {
  unsigned n;
  unsigned batch;

  size_t points() const { return size_t{n} * batch; }
};

void dft(compute::Schedule& schedule, const KernelVariant& variant, Shape shape, const DeviceSpan& in,
         const DeviceSpan& out);
void fft(compute::Schedule& schedule, const KernelVariant& variant, Shape shape, const DeviceSpan& in,
         const DeviceSpan& out);
/// The power of two that fft() works at: n, or for Bluestein's algorithm at least 2n − 1.
size_t working_length(size_t n);

/// Fills `cells`, and returns their number across and down.
Size draw_spectrogram(Device& device, Shape shape, const DeviceSpan& in, const DeviceSpan& out,
                      Buffer<float>& cells);

/// The `simd` variants. The fast one takes powers of two from kShortestSimd.
constexpr unsigned kShortestSimd = 64;
void dft_simd(compute::Schedule& schedule, Shape shape, const DeviceSpan& roots, const DeviceSpan& in,
              const DeviceSpan& out);
const DeviceSpan& simd_roots(compute::Schedule& schedule, unsigned n);
void fft_simd(compute::Schedule& schedule, Shape shape, const DeviceSpan& roots, const DeviceSpan& in,
              const DeviceSpan& spare, const DeviceSpan& out);
/// Whether fft_simd() keeps each transform on one core, and so needs no `spare`.
constexpr bool fits_one_core(unsigned n) {
  return n <= 32768;
}

compute::Sequential dft_reference(Shape shape, std::span<const float> in, std::span<double> out);
compute::Sequential fft_reference(Shape shape, std::span<const float> in, std::span<double> out);

}  // namespace hatviz::fourier

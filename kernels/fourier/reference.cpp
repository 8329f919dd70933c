#include <bit>
#include <complex>
#include <numbers>

#include "kernels/fourier/fourier.hpp"

namespace hatviz::fourier {
namespace {

using Exact = std::complex<double>;

/// Without the library's care for infinities, which costs more than the product.
Exact product(Exact a, Exact b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// exp(−2πi·step / steps)
Exact turned(size_t step, size_t steps) {
  return std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(step) / static_cast<double>(steps));
}

std::vector<Exact> circle(size_t steps, size_t count) {
  std::vector<Exact> points(count);
  for (size_t i = 0; i < count; ++i) points[i] = turned(i, steps);
  return points;
}

/// Cooley and Tukey's, in place.
void transform(std::vector<Exact>& x, const std::vector<Exact>& half_circle) {
  const size_t n = x.size();
  for (size_t i = 1, reversed = 0; i < n; ++i) {
    size_t bit = n / 2;
    for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
    reversed ^= bit;
    if (i < reversed) std::swap(x[i], x[reversed]);
  }
  for (size_t half = 1, skip = n / 2; half < n; half *= 2, skip /= 2) {
    for (size_t start = 0; start < n; start += 2 * half) {
      for (size_t i = 0; i < half; ++i) {
        const Exact odd = product(x[start + half + i], half_circle[i * skip]);
        x[start + half + i] = x[start + i] - odd;
        x[start + i] += odd;
      }
    }
  }
}

/// Any length, as a convolution with a chirp.
void transform_any(std::vector<Exact>& x, const std::vector<Exact>& half_circle) {
  const size_t n = x.size();
  const size_t padded = 2 * half_circle.size();
  std::vector<Exact> filter(padded);
  x.resize(padded);
  for (size_t j = 0; j < n; ++j) {
    const Exact chirp = turned(j * j % (2 * n), 2 * n);
    x[j] = product(x[j], chirp);
    filter[j] = filter[(padded - j) % padded] = std::conj(chirp);
  }
  transform(x, half_circle);
  transform(filter, half_circle);
  for (size_t k = 0; k < padded; ++k) filter[k] = product(filter[k], x[k]) / static_cast<double>(padded);
  transform(filter, half_circle);
  x.resize(n);
  for (size_t k = 0; k < n; ++k)
    x[k] = product(filter[(padded - k) % padded], turned(k * k % (2 * n), 2 * n));
}

}  // namespace

compute::Sequential dft_reference(Shape shape, std::span<const float> in, std::span<double> out) {
  return {shape.points(), [=, roots = circle(shape.n, shape.n)](size_t i) {
            const size_t k = i % shape.n;
            const float* x = &in[2 * (i - k)];
            Exact sum;
            for (size_t j = 0, step = 0; j < shape.n; ++j) {
              sum += product({x[2 * j], x[2 * j + 1]}, roots[step]);
              step = step + k < shape.n ? step + k : step + k - shape.n;
            }
            out[2 * i] = sum.real();
            out[2 * i + 1] = sum.imag();
          }};
}

compute::Sequential fft_reference(Shape shape, std::span<const float> in, std::span<double> out) {
  const bool is_power = std::has_single_bit(shape.n);
  const size_t length = is_power ? shape.n : std::bit_ceil(size_t{2} * shape.n);
  return {shape.batch, [=, half_circle = circle(length, length / 2)](size_t row) {
            const size_t start = 2 * row * shape.n;
            std::vector<Exact> x(shape.n);
            for (size_t j = 0; j < shape.n; ++j) x[j] = {in[start + 2 * j], in[start + 2 * j + 1]};
            (is_power ? transform : transform_any)(x, half_circle);
            for (size_t k = 0; k < shape.n; ++k) {
              out[start + 2 * k] = x[k].real();
              out[start + 2 * k + 1] = x[k].imag();
            }
          }};
}

}  // namespace hatviz::fourier

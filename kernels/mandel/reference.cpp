#include "kernels/mandel/reference.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace hatviz::mandel::reference {
namespace {

using Rgb = std::array<double, 3>;

template <class Real>
Samples escape_in(const View& view, Sampling sampling, bool fused) {
  const auto mul_add = [fused](Real a, Real b, Real c) { return fused ? std::fma(a, b, c) : a * b + c; };
  const double spacing = view.pixel_size * sampling.pixels_per_sample / sampling.samples_per_pixel;
  const std::complex<Real> right(view.axes.right * spacing);
  const std::complex<Real> up(view.axes.up * spacing);
  const auto from_middle = [&](int index, int pixels) {
    return static_cast<Real>(index + 0.5 -
                             pixels * sampling.samples_per_pixel / (2.0 * sampling.pixels_per_sample));
  };
  const auto radius2 = static_cast<Real>(view.escape_radius * view.escape_radius);
  const Size size = sampling.field_size(view.size);
  Samples samples;
  samples.counts.reserve(size.area());
  samples.fractions.reserve(size.area());
  for (int row = 0; row < size.height; ++row) {
    for (int column = 0; column < size.width; ++column) {
      const std::complex<Real> point =
          (std::complex<Real>(view.centre) + from_middle(column, view.size.width) * right) -
          from_middle(row, view.size.height) * up;
      const std::complex<Real> c = view.julia ? std::complex<Real>(*view.julia) : point;
      Real x = view.julia ? point.real() : 0;
      Real y = view.julia ? point.imag() : 0;
      uint32_t n = 0;
      for (; n < view.limit && mul_add(x, x, y * y) <= radius2; ++n) {
        const Real next_x = mul_add(x, x, mul_add(-y, y, c.real()));
        y = mul_add(2 * x, y, c.imag());
        x = next_x;
      }
      const double overshoot = n < view.limit ? std::log(std::hypot(x, y)) / std::log(view.escape_radius) : 2;
      samples.counts.push_back(n);
      samples.fractions.push_back(static_cast<float>(std::clamp(1 - std::log2(overshoot), 0.0, 1.0)));
    }
  }
  return samples;
}

Samples escape_in_precision(const View& view, Sampling sampling, bool fused) {
  return view.precision == Precision::float32 ? escape_in<float>(view, sampling, fused)
                                              : escape_in<double>(view, sampling, fused);
}

#ifdef __x86_64__
/// The same code, with each std::fma an instruction instead of a library call.
[[gnu::target("fma"), gnu::flatten]] Samples escape_with_fma_unit(const View& view, Sampling sampling) {
  return escape_in_precision(view, sampling, true);
}
#endif

Rgb shade(const View& view, Sampling sampling, const Samples& samples, const Look& look,
          std::span<const uint32_t> palette, Entry which, int column, int row) {
  const Size size = sampling.field_size(view.size);
  const auto index = [&](int x, int y) {
    return static_cast<size_t>(std::clamp(y, 0, size.height - 1)) * size.width +
           std::clamp(x, 0, size.width - 1);
  };
  const auto height = [&](int dx, int dy) {
    const size_t i = index(column + dx, row + dy);
    return (samples.counts[i] + static_cast<double>(samples.fractions[i])) / look.count_unit;
  };
  Rgb colour{kInteriorGrey, kInteriorGrey, kInteriorGrey};
  if (samples.counts[index(column, row)] == view.limit) return colour;

  // Gradients are per pixel, with y up.
  const double here = height(0, 0);
  double squares = 0;
  for (const double other : {height(-1, 0), height(1, 0), height(0, -1), height(0, 1)}) {
    squares += (other - here) * (other - here);
  }
  const double steepness = std::sqrt(squares / 2) / sampling.spacing();
  const std::complex<double> gradient =
      std::complex(height(1, 0) - height(-1, 0), height(0, -1) - height(0, 1)) / (2 * sampling.spacing());
  const std::complex<double> light = std::polar(look.relief, look.light_degrees * std::numbers::pi / 180);
  const double smooth =
      std::max(0.0, here * look.count_unit - look.count_floor - std::log2(std::log2(view.escape_radius)));
  const double rate = kCyclesPerRoot * look.density / std::pow(look.count_unit, look.power);
  const double cycles_per_sample = rate * (look.power == 0 ? 1 : look.power) *
                                   std::pow(smooth + 1, look.power - 1) * steepness * look.count_unit *
                                   sampling.spacing();
  const double sharp = 1 / (1 + std::pow(6 * cycles_per_sample, 2));
  const double facing =
      -(gradient * std::conj(light)).real() / std::hypot(steepness, kSlopeScale / view.size.height);
  const double lit = std::max(facing, 0.0);
  const double diffuse = std::pow(1 + facing / 2, 2) * (1 - 0.45 * lit);
  const double gloss = 0.12 * std::pow(lit, 4);
  const double clear = std::lerp(std::lerp(0.8, 0.1, sharp), 1.0,
                                 1 / (1 + std::pow(look.outline * std::numbers::ln2 * steepness, 2)));

  const double cycles =
      (look.power == 0 ? std::log1p(smooth) : std::pow(smooth, look.power)) * rate + look.offset;
  const auto position =
      static_cast<size_t>((cycles - std::floor(cycles)) * static_cast<double>(palette.size()));
  for (size_t c = 0; c < colour.size(); ++c) {
    const auto entry = [&](size_t i) {
      return std::pow((palette[i % palette.size()] >> (10 * c) & 1023) / 1023.0, 2);
    };
    const auto [darkest, lightest] =
        std::minmax({entry(position + palette.size() - 1), entry(position), entry(position + 1)});
    const double base = which == Entry::own ? entry(position) : which == Entry::darkest ? darkest : lightest;
    colour[c] =
        std::lerp(kInteriorGrey,
                  std::lerp(entry(palette.size() / 2), base, sharp) * (diffuse + gloss) + gloss / 4, clear);
  }
  return colour;
}

uint32_t encode(double linear) {
  const double v = std::min(linear, 1.0);
  return static_cast<uint32_t>(
      std::lround(255 * (v <= 0.0031308 ? 12.92 * v : 1.055 * std::pow(v, 1 / 2.4) - 0.055)));
}

}  // namespace

Samples escape(const View& view, Sampling sampling, bool fused) {
#ifdef __x86_64__
  if (fused && __builtin_cpu_supports("fma")) return escape_with_fma_unit(view, sampling);
#endif
  return escape_in_precision(view, sampling, fused);
}

std::vector<uint32_t> colour(const View& view, Sampling sampling, const Samples& samples, const Look& look,
                             std::span<const uint32_t> palette, Entry which) {
  const int n = sampling.samples_per_pixel;
  std::vector<uint32_t> pixels;
  pixels.reserve(view.size.area());
  for (int y = 0; y < view.size.height; ++y) {
    for (int x = 0; x < view.size.width; ++x) {
      Rgb mean{};
      for (int k = 0; k < n * n; ++k) {
        const Rgb sample =
            shade(view, sampling, samples, look, palette, which, (x * n + k % n) / sampling.pixels_per_sample,
                  (y * n + k / n) / sampling.pixels_per_sample);
        for (size_t c = 0; c < mean.size(); ++c) mean[c] += sample[c] / (n * n);
      }
      pixels.push_back(encode(mean[0]) | encode(mean[1]) << 8 | encode(mean[2]) << 16 | 0xFF000000U);
    }
  }
  return pixels;
}

}  // namespace hatviz::mandel::reference

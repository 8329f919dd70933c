// What to compute and how to colour it: the problem that every mandel kernel and the reference are given.
#pragma once

#include <complex>
#include <cstdint>
#include <optional>

#include "support/geometry.hpp"

namespace hatviz::mandel {

enum class Precision { float32, float64 };

constexpr uint32_t kLargestLimit = 1U << 31;
constexpr uint64_t kMostSamples = uint64_t{1} << 30;  ///< the kernels index a field with 32 bits

/// Pixel (x, y) is centre + (x + ½ − W/2)·pixel_size − i·(y + ½ − H/2)·pixel_size.
struct View {
  Size size;
  std::complex<double> centre;
  double pixel_size = 0;
  uint32_t limit = 1;
  double escape_radius = 256;
  std::optional<std::complex<double>> julia{};  ///< with it, pixels are z₀; without, they are c
  Precision precision = Precision::float64;

  bool operator==(const View&) const = default;
};

/// How finely a field covers the pixels, along each axis. One of the two is 1.
struct Sampling {
  int samples_per_pixel = 1;
  int pixels_per_sample = 1;

  Size field_size(Size image) const {
    return {divide_up(image.width * samples_per_pixel, pixels_per_sample),
            divide_up(image.height * samples_per_pixel, pixels_per_sample)};
  }
  /// The distance between samples, in pixels.
  double spacing() const { return static_cast<double>(pixels_per_sample) / samples_per_pixel; }
  bool operator==(const Sampling&) const = default;
};

struct Look {
  double density = 1;  ///< 1 is a tenth of a palette cycle per square root of an iteration
  double offset = 0;   ///< in palette cycles
  double relief = 0;   ///< 0 to 1
  double light_degrees = 135;
  double outline = 0;  ///< the distance from the set, in pixels, at which a colour is darkened by half as
                       ///< much as at the set

  bool operator==(const Look&) const = default;
};

constexpr double kCyclesPerRoot = 0.1;
constexpr double kInteriorGrey = 0.001;
/// A slope is 45° steep where the smooth count rises by this much over the picture's height.
constexpr double kSlopeScale = 40;

}  // namespace hatviz::mandel

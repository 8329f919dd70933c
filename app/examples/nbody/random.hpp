// Random numbers that are the same with any standard library, which std's distributions are not.
#pragma once

#include <cmath>
#include <numbers>
#include <random>

#include "kernels/nbody/bodies.hpp"

namespace hatviz::nbody {

class Random {
 public:
  explicit Random(uint64_t seed) : bits_(seed) {}

  /// Between 0 and 1, and never either.
  double uniform() { return (static_cast<double>(bits_() >> 12) + 0.5) * 0x1p-52; }
  double angle() { return 2 * std::numbers::pi * uniform(); }
  double normal() {
    const double size = std::sqrt(-2 * std::log(uniform()));
    return size * std::cos(angle());
  }
  Vector3 direction(double length) {
    const double z = 2 * uniform() - 1;
    const double turn = angle();
    const double across = length * std::sqrt(1 - z * z);
    return {across * std::cos(turn), across * std::sin(turn), length * z};
  }
  /// Most stars are faint and a few are bright. Up to 1.
  double brightness() { return 0.08 + 0.92 * std::pow(uniform(), 12); }

 private:
  std::mt19937_64 bits_;
};

}  // namespace hatviz::nbody

// A set of bodies on the host, in the user's units and order, and the law that moves them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace hatviz::nbody {

constexpr size_t kMostBodies = size_t{1} << 24;

using Vector3 = std::array<double, 3>;

struct Body {
  double mass = 0;
  Vector3 position{};
  Vector3 velocity{};

  bool operator==(const Body&) const = default;
};
using Bodies = std::vector<Body>;

enum class Solver { direct, tree };
enum class Arithmetic { float32, float64 };

/// aᵢ = G·Σ mⱼ·d / (|d|² + ε²)^1.5
struct Physics {
  double gravity = 1;
  double softening = 0;
  double time_step = 0;
  Solver solver = Solver::direct;
  double theta = 0;

  bool operator==(const Physics&) const = default;
};

struct Totals {
  double kinetic = 0;
  double potential = 0;  ///< softened; bodies at the very same place add none
  Vector3 momentum{};
  double momentum_scale = 0;  ///< Σ m·|v|

  double energy() const { return kinetic + potential; }
};

/// As the device stores four numbers; see body.h.
template <class Real>
struct alignas(16) Four {
  Real x, y, z, w;
};

}  // namespace hatviz::nbody

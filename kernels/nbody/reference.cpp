#include "kernels/nbody/reference.hpp"

#include <algorithm>
#include <cmath>

namespace hatviz::nbody::reference {
namespace {

Vector3 between(const Vector3& from, const Vector3& to) {
  return {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
}

double squared(const Vector3& v) {
  return v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
}

}  // namespace

Vector3 acceleration(const Bodies& bodies, size_t index, const Physics& physics) {
  Vector3 sum{};
  for (const Body& other : bodies) {
    const Vector3 d = between(bodies[index].position, other.position);
    if (squared(d) == 0) continue;
    const double r2 = squared(d) + physics.softening * physics.softening;
    const double strength = physics.gravity * other.mass / (r2 * std::sqrt(r2));
    for (size_t k = 0; k < 3; ++k) sum[k] += strength * d[k];
  }
  return sum;
}

double energy(const Bodies& bodies, const Physics& physics) {
  double sum = 0;
  for (size_t i = 0; i < bodies.size(); ++i) {
    sum += bodies[i].mass * squared(bodies[i].velocity) / 2;
    for (size_t j = 0; j < i; ++j) {
      const double d2 = squared(between(bodies[i].position, bodies[j].position));
      if (d2 > 0)
        sum -= physics.gravity * bodies[i].mass * bodies[j].mass /
               std::sqrt(d2 + physics.softening * physics.softening);
    }
  }
  return sum;
}

double relative_error(const Bodies& bodies, const std::vector<Vector3>& accelerations, const Physics& physics,
                      size_t most) {
  const size_t samples = std::min(most, bodies.size());
  std::vector<double> sizes2(samples);
  std::vector<double> errors2(samples);
  for (size_t sample = 0; sample < samples; ++sample) {
    const size_t i = sample * bodies.size() / samples;
    const Vector3 exact = acceleration(bodies, i, physics);
    sizes2[sample] = squared(exact);
    errors2[sample] = squared(between(exact, accelerations.at(i)));
    if (std::isnan(errors2[sample])) return NAN;
  }
  std::vector<double> ranked = sizes2;
  std::sort(ranked.begin(), ranked.end());
  double sum = 0;
  for (size_t i = 0; i < samples; ++i) {
    if (errors2[i] > 0) sum += errors2[i] / std::max(sizes2[i], 1e-4 * ranked[samples / 2]);
  }
  return std::sqrt(sum / static_cast<double>(samples));
}

}  // namespace hatviz::nbody::reference

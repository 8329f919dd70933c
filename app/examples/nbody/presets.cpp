#include "app/examples/nbody/presets.hpp"

#include <algorithm>

#include "app/examples/nbody/galaxy.hpp"
#include "kernels/nbody/film.hpp"

namespace hatviz::nbody {
namespace {

using std::numbers::pi;

/// Both discs turn with the orbit, which is what draws out long tails.
System galaxies(size_t count, Random& random) {
  constexpr double kDistance = 15;
  constexpr double kClosest = 5;
  constexpr double kStartDegrees = 196;
  const double speed = 0.92 * std::sqrt(4 * kGalaxyMass / kDistance);  // a little below a parabola's
  const double along = std::sqrt(4 * kGalaxyMass * kClosest) / kDistance;
  const double inward = std::sqrt(speed * speed - along * along);
  const double x = std::cos(kStartDegrees * pi / 180) / 2;
  const double y = std::sin(kStartDegrees * pi / 180) / 2;
  const Vector3 velocity{-inward * x - along * y, -inward * y + along * x, 0};
  System system{.radius = 11.5, .softening = kGalaxySoftening, .speed = 0.9};
  add_galaxy(system, count - count / 2, {12, 0, {kDistance * x, kDistance * y, 0}, velocity}, random);
  add_galaxy(system, count / 2,
             {38, 40, {-kDistance * x, -kDistance * y, 0}, {-velocity[0], -velocity[1], 0}, {0.5, 0.42, 1}},
             random);
  return system;
}

System disc(size_t count, Random& random) {
  System system{.radius = 5.5, .softening = kGalaxySoftening, .speed = 0.8};
  add_galaxy(system, count, {}, random);
  return system;
}

/// In Hénon's units, G = M = 1 and E = −1/4. The outermost thousandth of the mass is left out.
System plummer(size_t count, Random& random) {
  constexpr double kScale = 3 * pi / 16;
  System system{Bodies(count)};
  for (Body& body : system.bodies) {
    const double r = 1 / std::sqrt(std::pow(0.999 * random.uniform(), -2.0 / 3) - 1);
    double q = random.uniform();
    while (0.1 * random.uniform() > q * q * std::pow(1 - q * q, 3.5)) q = random.uniform();
    body = {1 / static_cast<double>(count), random.direction(r * kScale),
            random.direction(q * std::sqrt(2 / kScale) * std::pow(1 + r * r, -0.25))};
  }
  come_to_rest(system.bodies);
  fit(system, 1);
  system.softening = 0.05;
  return system;
}

/// A uniform ball at rest. It falls in by t = π / √8.
System collapse(size_t count, Random& random) {
  System system{Bodies(count)};
  for (Body& body : system.bodies)
    body = {1 / static_cast<double>(count), random.direction(std::cbrt(random.uniform()))};
  come_to_rest(system.bodies);
  fit(system, 1);
  system.softening = 0.06;
  system.speed = 1.5;
  return system;
}

/// Chenciner and Montgomery's orbit (2000), of period 6.32591398.
System figure8(size_t /*count*/, Random& /*random*/) {
  constexpr Vector3 kAt{0.97000436, -0.24308753, 0};
  constexpr Vector3 kMiddle{-0.93240737, -0.86473146, 0};
  constexpr Vector3 kOuter{-kMiddle[0] / 2, -kMiddle[1] / 2, 0};
  return {.bodies = {{1, kAt, kOuter}, {1, {-kAt[0], -kAt[1], 0}, kOuter}, {1, {}, kMiddle}},
          .tints = {pack_tint(1, 0.5, 0.12), pack_tint(0.14, 0.55, 1), pack_tint(1, 0.2, 0.5)},
          .radius = 0.8,
          .trail_steps = 110};
}

/// The Sun and Jupiter to Neptune as the Computer Language Benchmarks Game has them, in AU and years.
System solar(size_t /*count*/, Random& /*random*/) {
  // clang-format off
  System system{
      .bodies = {{1},
                 {9.54791938424326609e-04, {4.84143144246472090e+00, -1.16032004402742839e+00, -1.03622044471123109e-01},
                  {1.66007664274403694e-03, 7.69901118419740425e-03, -6.90460016972063023e-05}},
                 {2.85885980666130812e-04, {8.34336671824457987e+00, 4.12479856412430479e+00, -4.03523417114321381e-01},
                  {-2.76742510726862411e-03, 4.99852801234917238e-03, 2.30417297573763929e-05}},
                 {4.36624404335156298e-05, {1.28943695621391310e+01, -1.51111514016986312e+01, -2.23307578892655734e-01},
                  {2.96460137564761618e-03, 2.37847173959480950e-03, -2.96589568540237556e-05}},
                 {5.15138902046611451e-05, {1.53796971148509165e+01, -2.59193146099879641e+01, 1.79258772950371181e-01},
                  {2.68067772490389322e-03, 1.62824170038242295e-03, -9.51592254519715870e-05}}},
      .tints = {pack_tint(1, 0.7, 0.3, 1.5), pack_tint(1, 0.55, 0.3, 0.7), pack_tint(1, 0.8, 0.45, 0.6),
                pack_tint(0.4, 0.9, 1, 0.5), pack_tint(0.2, 0.35, 1, 0.5)},
      .radius = 31, .speed = 1.8, .trail_steps = 450};
  // clang-format on
  for (Body& body : system.bodies) {
    for (size_t k = 0; k < 3 && &body != system.bodies.data(); ++k) {
      body.velocity[k] *= 365.24;
      system.bodies[0].velocity[k] -= body.mass * body.velocity[k];
    }
    body.mass *= 4 * pi * pi;
  }
  return system;
}

constexpr std::array kPresets{
    Preset{"galaxies", 40'000, 56, 0.385, 0.1, galaxies},
    Preset{"disc", 30'000, 80, 0.3, 0.06, disc},
    Preset{"plummer", 16'384, 100, 0.005, 0.005, plummer},
    Preset{"collapse", 16'384, 160, 0.01, 0.004, collapse},
    Preset{"figure8", 0, 1000, 0.00632591398, 0.0126518280, figure8},
    Preset{"solar", 0, 3000, 0.04, 0.04, solar},
};

}  // namespace

std::span<const Preset> presets() {
  return kPresets;
}

const Preset& find_preset(std::string_view name) {
  return *std::find_if(kPresets.begin(), kPresets.end(),
                       [&](const Preset& preset) { return preset.name == name; });
}

System make_system(const Preset& preset, size_t count, uint64_t seed, double gravity) {
  Random random(seed);
  System system = preset.make(count, random);
  const double pace = gravity > 0 ? std::sqrt(gravity) : 1;
  for (Body& body : system.bodies) {
    for (double& component : body.velocity) component *= pace;
  }
  system.speed *= pace;
  system.time_step = preset.time_step / pace;
  return system;
}

}  // namespace hatviz::nbody

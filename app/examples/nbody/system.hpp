// Bodies, with what a preset or a file suggests for running and showing them.
#pragma once

#include <optional>

#include "kernels/nbody/bodies.hpp"

namespace hatviz::nbody {

struct System {
  Bodies bodies;  ///< the gas, then the dark matter, then the stars
  size_t gas = 0;
  size_t dark = 0;
  std::vector<uint32_t> tints{};
  double time = 0;

  Vector3 centre{};
  double radius = 1;  ///< half the picture's height at a zoom of 1
  double softening = 0;
  double time_step = 0;
  double speed = 1;  ///< a typical one
  double trail_steps = 0;
};

/// Gives bare bodies colours, unless they have some, and a fitting camera, softening and time step.
void fit(System& system, double gravity);
/// Moves to the frame in which the centre of mass rests at the origin.
void come_to_rest(Bodies& bodies);
double length_of(const Vector3& v);

}  // namespace hatviz::nbody

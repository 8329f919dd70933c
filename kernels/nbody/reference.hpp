// The oracle: gravity by its definition, in double, sharing no code with the kernels.
#pragma once

#include "kernels/nbody/bodies.hpp"

namespace hatviz::nbody::reference {

Vector3 acceleration(const Bodies& bodies, size_t index, const Physics& physics);
double energy(const Bodies& bodies, const Physics& physics);

/// The rms of |error| / |acceleration| over at most `most` evenly spaced bodies. A body on which the forces
/// all but cancel is measured against a hundredth of the median acceleration. NaN if any value is.
double relative_error(const Bodies& bodies, const std::vector<Vector3>& accelerations, const Physics& physics,
                      size_t most);

}  // namespace hatviz::nbody::reference

// A film's way from one view to another, at a steady pace at any depth.
#pragma once

#include "app/core/navigator.hpp"
#include "support/wide.hpp"

namespace hatviz::mandel {

enum class Aim {
  fixed_point,  ///< one point keeps its place on the screen, as in a zoom with the wheel
  centre,       ///< the target reaches the centre within three doublings
};

/// From the centre of `b` to that of `a`.
Wide centre_gap(const Params& a, const Params& b);
Wide zoom_of(const Params& params);

/// The length of the way, in doublings of the zoom. A move by the picture's height counts as two.
double flight_length(const Scene& from, const Params& to);
/// `blended` has the other parameters for that share of the way.
Params flight_at(const Scene& from, const Params& to, double share, Aim aim, Params blended);

}  // namespace hatviz::mandel

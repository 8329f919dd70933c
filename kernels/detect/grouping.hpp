// From raw hits to boxes, by OpenCV's rules.
#pragma once

#include <span>

#include "kernels/detect/cascade.hpp"

namespace hatviz::detect {

struct Detection {
  Box box;
  int neighbours = 1;  ///< the hits that it was made from

  // NOLINTNEXTLINE(modernize-use-nullptr): the comparison with 0 that the compiler writes
  auto operator<=>(const Detection&) const = default;
};

/// `hits` is sorted, and so is the result, which is clipped to the picture.
std::vector<Detection> group_hits(std::span<const Box> hits, int least_neighbours, Size picture);

}  // namespace hatviz::detect

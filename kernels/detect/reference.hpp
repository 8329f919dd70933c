// OpenCV's detectMultiScale before grouping, as plain sequential code.
#pragma once

#include "kernels/detect/cascade.hpp"
#include "support/raster.hpp"

namespace hatviz::detect::reference {

Hits find_hits(const Image& photo, const Cascade& cascade, const Search& search);

}  // namespace hatviz::detect::reference

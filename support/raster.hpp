// A picture in memory.
#pragma once

#include <cstdint>
#include <vector>

#include "support/geometry.hpp"

namespace hatviz {

/// RGBA8, row 0 on top.
struct Image {
  explicit Image(Size image_size) : size(image_size), pixels(image_size.area()) {}

  Size size;
  std::vector<uint32_t> pixels;
};

}  // namespace hatviz

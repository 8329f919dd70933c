// Pictures in memory, and decoding them from files.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "support/geometry.hpp"

namespace hatviz {

/// RGBA8, row 0 on top.
struct Image {
  explicit Image(Size image_size) : size(image_size), pixels(image_size.area()) {}

  Size size;
  std::vector<uint32_t> pixels;
};

/// PNG, JPEG, BMP, GIF, TGA or PNM, recognised by content. Throws InputError, also for a side over the limit.
Image decode_picture(std::string_view bytes, int largest_side);

}  // namespace hatviz

// Pictures in memory, and the file formats that they are written in.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/geometry.hpp"

namespace hatviz {

/// RGBA8, row 0 on top. Files get no alpha.
struct Image {
  explicit Image(Size image_size) : size(image_size), pixels(image_size.area()) {}

  Size size;
  std::vector<uint32_t> pixels;
};

/// Throws InputError unless the name ends in .png, .jpg, .jpeg, .bmp or .ppm, in any letter case.
void require_image_extension(const fs::path& path);

/// In the format of the name's extension. A PNG carries `view_text`.
std::string encode_image(const Image& image, const fs::path& path, std::string_view view_text, int threads);

}  // namespace hatviz

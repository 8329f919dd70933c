// The file formats that pictures are written in. They get no alpha.
#pragma once

#include <string>

#include "support/files.hpp"
#include "support/raster.hpp"

namespace hatviz {

/// Throws InputError unless the name ends in .png, .jpg, .jpeg, .bmp or .ppm, in any letter case.
void require_image_extension(const fs::path& path);

/// In the format of the name's extension. A PNG carries `view_text`.
std::string encode_image(const Image& image, const fs::path& path, std::string_view view_text, int threads);

}  // namespace hatviz

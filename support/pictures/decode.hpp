// Reads JPEG, PNG, WebP, BMP, PNM and GIF, recognised by content, and turned as their EXIF data says.
#pragma once

#include <string_view>

#include "support/files.hpp"
#include "support/raster.hpp"

namespace hatviz {

struct PictureLimit {
  int side = 32768;
  size_t pixels = size_t{1} << 27;

  /// Throws InputError. Decoders call it before they allocate.
  void require(int64_t width, int64_t height) const;
};

/// From the first 32 bytes.
bool is_picture(std::string_view start);
/// Throws InputError.
Image decode_picture(std::string_view bytes, const PictureLimit& limit = {});
/// Throws InputError, naming the file.
Image load_picture(const fs::path& path, const PictureLimit& limit = {});

}  // namespace hatviz

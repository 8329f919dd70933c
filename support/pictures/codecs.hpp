// The decoder of each format. All throw InputError.
#pragma once

#include "support/pictures/decode.hpp"

namespace hatviz {

struct Decoded {
  Image image;
  std::string exif{};  ///< from its TIFF header on
};

Decoded decode_jpeg(std::string_view bytes, const PictureLimit& limit);
Decoded decode_png(std::string_view bytes, const PictureLimit& limit);
Decoded decode_webp(std::string_view bytes, const PictureLimit& limit);
Decoded decode_bmp(std::string_view bytes, const PictureLimit& limit);
Decoded decode_gif(std::string_view bytes, const PictureLimit& limit);
Decoded decode_pnm(std::string_view bytes, const PictureLimit& limit);

/// An unsigned number of up to four bytes; 0 past the end.
uint32_t number_at(std::string_view bytes, size_t offset, size_t length, bool is_big_endian = false);

}  // namespace hatviz

#include "support/pictures/decode.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/pictures/codecs.hpp"

namespace hatviz {
namespace {

constexpr size_t kLargestPictureBytes = size_t{1} << 30;
constexpr const char* kUnknownFormat = "it is not a JPEG, PNG, WebP, BMP, PNM or GIF picture";

auto* decoder_of(std::string_view start) {
  decltype(&decode_png) decoder = nullptr;
  if (start.starts_with("\xFF\xD8\xFF")) decoder = decode_jpeg;
  if (start.starts_with("\x89PNG")) decoder = decode_png;
  if (start.starts_with("RIFF") && start.size() >= 12 && start.substr(8, 4) == "WEBP") decoder = decode_webp;
  if (start.starts_with("BM") && number_at(start, 14, 4) >= 12 && number_at(start, 14, 4) <= 124)
    decoder = decode_bmp;
  if (start.starts_with("GIF87a") || start.starts_with("GIF89a")) decoder = decode_gif;
  if (start.size() > 2 && start[0] == 'P' && start[1] >= '1' && start[1] <= '6' &&
      std::isspace(static_cast<uint8_t>(start[2])) != 0)
    decoder = decode_pnm;
  return decoder;
}

uint32_t orientation_in(std::string_view exif) {
  constexpr uint32_t kTag = 0x112;
  if (exif.starts_with("Exif")) exif.remove_prefix(std::min<size_t>(6, exif.size()));
  const auto number = [&](size_t offset, size_t length) {
    return number_at(exif, offset, length, exif.starts_with("MM"));
  };
  const size_t directory = number(4, 4);
  for (size_t entry = 0; entry < number(directory, 2); ++entry) {
    if (number(directory + 2 + 12 * entry, 2) == kTag) return number(directory + 10 + 12 * entry, 2);
  }
  return 1;
}

Image turned(Image stored, uint32_t orientation) {
  constexpr int kBlock = 32;  // so that columns are read from the cache
  if (orientation < 2 || orientation > 8) return stored;
  const auto [width, height] = stored.size;
  const bool swaps = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Image shown(swaps ? Size{height, width} : stored.size);
  for (int left = 0; left < shown.size.width; left += kBlock) {
    for (int y = 0; y < shown.size.height; ++y) {
      for (int x = left; x < std::min(left + kBlock, shown.size.width); ++x) {
        const int u = swaps ? y : x;
        const int v = swaps ? x : y;
        shown.pixels[static_cast<size_t>(y) * shown.size.width + x] =
            stored.pixels[static_cast<size_t>(from_bottom ? height - 1 - v : v) * width +
                          (from_right ? width - 1 - u : u)];
      }
    }
  }
  return shown;
}

}  // namespace

uint32_t number_at(std::string_view bytes, size_t offset, size_t length, bool is_big_endian) {
  uint32_t value = 0;
  for (size_t i = 0; offset + length <= bytes.size() && i < length; ++i)
    value = value << 8 | static_cast<uint8_t>(bytes[offset + (is_big_endian ? i : length - 1 - i)]);
  return value;
}

void PictureLimit::require(int64_t width, int64_t height) const {
  if (std::min(width, height) < 1) throw InputError("the picture has no pixels");
  if (std::max(width, height) > side || static_cast<size_t>(width * height) > pixels)
    throw InputError(fmt::format("it is {}x{}, and the limit is {} pixels, and {} on a side", width, height,
                                 pixels, side));
}

bool is_picture(std::string_view start) {
  return decoder_of(start) != nullptr;
}

Image decode_picture(std::string_view bytes, const PictureLimit& limit) {
  if (!is_picture(bytes)) throw InputError(bytes.empty() ? "the file is empty" : kUnknownFormat);
  Decoded decoded = decoder_of(bytes)(bytes, limit);
  return turned(std::move(decoded.image), orientation_in(decoded.exif));
}

Image load_picture(const fs::path& path, const PictureLimit& limit) {
  const std::string start = read_start(path, 32);
  const std::string bytes =
      start.empty() || is_picture(start) ? read_file(path, kLargestPictureBytes) : start;
  try {
    return decode_picture(bytes, limit);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot use '{}': {}", path.string(), error.what()));
  }
}

}  // namespace hatviz

#include "app/io/image.hpp"

#include <fmt/core.h>

#include <array>

#include "app/io/png.hpp"
#include "support/error.hpp"
#include "support/pictures/codecs.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

constexpr int kJpegQuality = 95;

std::string without_alpha(const Image& image) {
  std::string bytes;
  bytes.reserve(3 * image.pixels.size());
  for (const uint32_t& pixel : image.pixels) bytes.append(reinterpret_cast<const char*>(&pixel), 3);
  return bytes;
}

std::string encode_jpeg(const Image& image, std::string_view /*view_text*/, int /*threads*/) {
  return jpeg_of(image, kJpegQuality);
}

std::string encode_bmp(const Image& image, std::string_view /*view_text*/, int /*threads*/) {
  return bmp_of(image);
}

std::string encode_ppm(const Image& image, std::string_view /*view_text*/, int /*threads*/) {
  return fmt::format("P6\n{} {}\n255\n", image.size.width, image.size.height) + without_alpha(image);
}

struct Format {
  std::string_view name;
  std::string (*encode)(const Image&, std::string_view, int);
};

const Format& format_of(const fs::path& path) {
  static constexpr std::array kFormats{Format{".png", encode_png}, Format{".jpg", encode_jpeg},
                                       Format{".jpeg", encode_jpeg}, Format{".bmp", encode_bmp},
                                       Format{".ppm", encode_ppm}};
  const std::string extension = to_lower(path.extension().string());
  for (const Format& format : kFormats) {
    if (format.name == extension) return format;
  }
  std::error_code error;
  if (extension.empty() && fs::is_other(path, error)) return kFormats[0];  // /dev/null, or a pipe
  throw InputError(fmt::format("cannot tell the format of '{}'. End its name in one of: {}", path.string(),
                               join(names_of(kFormats), ", ")));
}

}  // namespace

void require_image_extension(const fs::path& path) {
  format_of(path);
}

std::string encode_image(const Image& image, const fs::path& path, std::string_view view_text, int threads) {
  return format_of(path).encode(image, view_text, threads);
}

}  // namespace hatviz

// The formats that a library decodes in one call.
#include <fmt/core.h>
#include <spng.h>
#include <stb_image.h>
#include <webp/decode.h>

#include <cstring>
#include <memory>

#include "support/error.hpp"
#include "support/pictures/codecs.hpp"

namespace hatviz {
namespace {

Decoded decode_with_stb(std::string_view bytes, const char* format) {
  Size size;
  int components = 0;
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), static_cast<int>(bytes.size()),
                            &size.width, &size.height, &components, 4),
      stbi_image_free);
  if (!pixels)
    throw InputError(
        fmt::format("the {} is damaged, or of a kind that is not read ({})", format, stbi_failure_reason()));
  Image image(size);
  std::memcpy(image.pixels.data(), pixels.get(), 4 * size.area());
  return {std::move(image)};
}

}  // namespace

Decoded decode_png(std::string_view bytes, const PictureLimit& limit) {
  const std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> context(spng_ctx_new(0), spng_ctx_free);
  const auto check = [](int code) {
    if (code != 0) throw InputError(fmt::format("the PNG is damaged or cut short ({})", spng_strerror(code)));
  };
  spng_ihdr header{};
  check(spng_set_png_buffer(context.get(), bytes.data(), bytes.size()));
  check(spng_set_chunk_limits(context.get(), 64 << 20, 256 << 20));
  check(spng_get_ihdr(context.get(), &header));
  limit.require(header.width, header.height);
  Decoded decoded{Image({static_cast<int>(header.width), static_cast<int>(header.height)})};
  check(spng_decode_image(context.get(), decoded.image.pixels.data(), 4 * decoded.image.pixels.size(),
                          SPNG_FMT_RGBA8, SPNG_DECODE_TRNS));
  check(spng_decode_chunks(context.get()));
  if (spng_exif exif{}; spng_get_exif(context.get(), &exif) == 0) decoded.exif.assign(exif.data, exif.length);
  return decoded;
}

Decoded decode_webp(std::string_view bytes, const PictureLimit& limit) {
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  WebPBitstreamFeatures features{};
  if (WebPGetFeatures(data, bytes.size(), &features) != VP8_STATUS_OK)
    throw InputError("the WebP is damaged or cut short");
  if (features.has_animation != 0) throw InputError("the WebP is an animation, and only stills are read");
  limit.require(features.width, features.height);
  Decoded decoded{Image({features.width, features.height})};
  std::vector<uint32_t>& pixels = decoded.image.pixels;
  if (WebPDecodeRGBAInto(data, bytes.size(), reinterpret_cast<uint8_t*>(pixels.data()), 4 * pixels.size(),
                         4 * features.width) == nullptr)
    throw InputError("the WebP is damaged or cut short");
  for (size_t at = 12; at + 8 <= bytes.size(); at += 8 + (size_t{number_at(bytes, at + 4, 4)} + 1) / 2 * 2) {
    if (bytes.substr(at, 4) == "EXIF") decoded.exif = bytes.substr(at + 8, number_at(bytes, at + 4, 4));
  }
  return decoded;
}

// stb fills in what a short file lacks, so the length is checked here.
Decoded decode_bmp(std::string_view bytes, const PictureLimit& limit) {
  const bool is_old = number_at(bytes, 14, 4) == 12;
  const int64_t width =
      is_old ? number_at(bytes, 18, 2) : static_cast<int32_t>(number_at(bytes, 18, 4)) + int64_t{0};
  const int64_t height =
      is_old ? number_at(bytes, 20, 2) : std::abs(int64_t{static_cast<int32_t>(number_at(bytes, 22, 4))});
  limit.require(width, height);
  const bool is_packed = !is_old && (number_at(bytes, 30, 4) == 1 || number_at(bytes, 30, 4) == 2);
  if (is_packed) throw InputError("the BMP is run-length encoded. Save it without compression");
  const int64_t row_bytes = (width * number_at(bytes, is_old ? 24 : 28, 2) + 31) / 32 * 4;
  if (static_cast<int64_t>(bytes.size()) + 3 < number_at(bytes, 10, 4) + row_bytes * height)
    throw InputError("the BMP is cut short");
  return decode_with_stb(bytes, "BMP");
}

Decoded decode_gif(std::string_view bytes, const PictureLimit& limit) {
  limit.require(number_at(bytes, 6, 2), number_at(bytes, 8, 2));
  if (!bytes.ends_with(';')) throw InputError("the GIF is cut short");
  return decode_with_stb(bytes, "GIF");
}

}  // namespace hatviz

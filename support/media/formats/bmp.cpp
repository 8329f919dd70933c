// Uncompressed BMP, read with any header and depth, and written with 24 bits.
#include <algorithm>
#include <array>
#include <bit>

#include "support/error.hpp"
#include "support/media/formats/decoder.hpp"
#include "support/media/formats/plain_encoder.hpp"

namespace hatviz {
namespace {

constexpr uint32_t kBmpOpaque = 0xFF000000;
constexpr uint32_t kBmpPlain = 0;
constexpr uint32_t kBmpMasked = 3;
constexpr uint32_t kBmpMaskedWithAlpha = 6;

uint32_t swap_red_and_blue(uint32_t pixel) {
  return (pixel & 0xFF00FF00) | (pixel >> 16 & 0xFF) | (pixel & 0xFF) << 16;
}

/// Red, green, blue and alpha. A plain picture needs them only at 16 bits.
std::array<uint32_t, 4> bmp_masks(std::string_view bytes, uint32_t compression) {
  if (compression == kBmpPlain) return {0x7C00, 0x3E0, 0x1F, 0};
  const bool has_alpha = compression == kBmpMaskedWithAlpha || number_at(bytes, 14, 4) >= 56;
  return {number_at(bytes, 54, 4), number_at(bytes, 58, 4), number_at(bytes, 62, 4),
          has_alpha ? number_at(bytes, 66, 4) : 0};
}

/// A narrow field's bits are repeated, so that all ones become 255.
uint32_t bmp_channel(uint32_t value, uint32_t mask) {
  if (mask == 0) return 0;
  uint32_t top = (value & mask) << std::countl_zero(mask);
  for (int width = 32 - std::countl_zero(mask) - std::countr_zero(mask); width < 8; width *= 2)
    top |= top >> width;
  return top >> 24;
}

}  // namespace

Decoded decode_bmp(std::string_view bytes, const PictureLimit& limit) {
  const size_t header = number_at(bytes, 14, 4);
  const bool is_old = header == 12;
  const auto side = [&](size_t old_offset, size_t offset) -> int64_t {
    return static_cast<int32_t>(is_old ? number_at(bytes, old_offset, 2) : number_at(bytes, offset, 4));
  };
  limit.require(side(18, 18), std::abs(side(20, 22)));
  const size_t width = side(18, 18);
  const size_t height = std::abs(side(20, 22));
  const bool starts_on_top = side(20, 22) < 0;
  const uint32_t bits = number_at(bytes, is_old ? 24 : 28, 2);
  const uint32_t compression = header < 20 ? kBmpPlain : number_at(bytes, 30, 4);
  if (compression == 1 || compression == 2)
    throw InputError("the BMP is run-length encoded. Save it without compression");
  const bool is_masked = (compression == kBmpMasked || compression == kBmpMaskedWithAlpha) && bits >= 16;
  if ((compression != kBmpPlain && !is_masked) || bits > 32 || (bits != 24 && !std::has_single_bit(bits)))
    throw InputError("the BMP is damaged, or of a kind that is not read");
  const size_t start = number_at(bytes, 10, 4);
  const size_t pitch = (width * bits + 31) / 32 * 4;
  if (bytes.size() < start + pitch * (height - 1) + (width * bits + 7) / 8)
    throw InputError("the BMP is cut short");

  std::array<uint32_t, 256> palette{};
  for (size_t i = 0; i < palette.size(); ++i)
    palette[i] = kBmpOpaque |
                 swap_red_and_blue(number_at(bytes.substr(0, start), 14 + header + i * (is_old ? 3 : 4), 3));
  const std::array<uint32_t, 4> masks = bmp_masks(bytes, compression);
  const auto pixel_at = [&](const uint8_t* row, size_t x) {
    const uint8_t* at = row + x * bits / 8;
    if (bits <= 8) return palette[*at >> (8 - bits - x * bits % 8) & ((1U << bits) - 1)];
    uint32_t value = at[0] | at[1] << 8;
    if (bits >= 24) value |= at[2] << 16;
    if (bits == 32) value |= uint32_t{at[3]} << 24;
    if (bits >= 24 && !is_masked) return swap_red_and_blue(value);
    uint32_t pixel = 0;
    for (size_t k = 0; k < masks.size(); ++k) pixel |= bmp_channel(value, masks[k]) << 8 * k;
    return pixel;
  };

  Image image({static_cast<int>(width), static_cast<int>(height)});
  for (size_t y = 0; y < height; ++y) {
    const auto* row =
        reinterpret_cast<const uint8_t*>(&bytes[start + pitch * (starts_on_top ? y : height - 1 - y)]);
    for (size_t x = 0; x < width; ++x) image.pixels[y * width + x] = pixel_at(row, x);
  }
  // Many programs write zeros for an alpha that they do not use.
  if (std::all_of(image.pixels.begin(), image.pixels.end(),
                  [](uint32_t pixel) { return pixel >> 24 == 0; })) {
    for (uint32_t& pixel : image.pixels) pixel |= kBmpOpaque;
  }
  return {std::move(image)};
}

/// A negative height puts the top row first.
std::unique_ptr<Encoder> make_bmp_encoder(const PictureHeader& header, ByteSink sink) {
  const auto [width, height] = header.size;
  const int64_t bytes = int64_t{4} * divide_up(3 * width, 4) * height;
  std::string start = "BM";
  for (const int64_t word :
       std::array<int64_t, 13>{54 + bytes, 0, 54, 40, width, -height, 1 | 24 << 16, 0, bytes,
                               header.dots_per_metre(), header.dots_per_metre()}) {
    for (int shift = 0; shift < 32; shift += 8) start += static_cast<char>(word >> shift);
  }
  return std::make_unique<PlainEncoder>(start, PlainEncoder::Rows{.is_blue_first = true, .alignment = 4},
                                        std::move(sink));
}

}  // namespace hatviz

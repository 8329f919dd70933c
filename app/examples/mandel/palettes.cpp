// Each palette is a closed curve through a few colours. The curve runs in Oklab (Björn Ottosson, 2020), where
// equal steps look equal, and is a Catmull-Rom spline, since the eye sees a corner in a gradient as a band.
#include "app/examples/mandel/palettes.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz::mandel {
namespace {

using Triple = std::array<double, 3>;
using Matrix = std::array<Triple, 3>;

struct Palette {
  std::string_view name;
  std::array<uint32_t, 10> stops;  ///< sRGB, evenly spaced
};

// clang-format off
constexpr std::array kPalettes{
    Palette{"nocturne", {0x04061a, 0x0b1a45, 0x1b5f9e, 0x7cc8e0, 0xfbf3d9, 0xfbbd4a, 0xd9622b, 0x8a2346, 0x3a1247, 0x120a2b}},
    Palette{"ember",    {0x080306, 0x2a0810, 0x7d1417, 0xd8481a, 0xfb9b2c, 0xffe9a8, 0xf4b15e, 0xa8452f, 0x4d1a2c, 0x1a0a17}},
    Palette{"glacier",  {0x030a14, 0x0a2038, 0x17507a, 0x4a97bd, 0xa9dcea, 0xf6fcfd, 0xb9cbe4, 0x6a7fb3, 0x2e3a70, 0x0e1533}},
    Palette{"lagoon",   {0x031216, 0x06323f, 0x0b7078, 0x3dbba8, 0xc4f0d2, 0xfff2cf, 0xf9b384, 0xdd6660, 0x76304f, 0x1c1a30}},
    Palette{"orchid",   {0x0b0518, 0x260d48, 0x64209a, 0xc247b4, 0xfb93b7, 0xffe8dc, 0xb5d8f2, 0x5b8fdc, 0x2f3c9c, 0x151348}},
    Palette{"aurora",   {0x03071a, 0x0a1f3d, 0x0a5c62, 0x1bb385, 0xa6f28c, 0xf3fcd4, 0xf0a5cf, 0xa352c4, 0x47258c, 0x141245}},
    Palette{"copper",   {0x0c0806, 0x33190e, 0x80401c, 0xcd8245, 0xf6d3a0, 0xf4f1e2, 0x9fd0bf, 0x42958b, 0x1b4d52, 0x0c1c22}},
    Palette{"forest",   {0x050b07, 0x10281a, 0x2a5c2c, 0x6d9c3b, 0xcbd86c, 0xfbf4cd, 0xdfb35f, 0x9c6630, 0x4f3320, 0x1a150e}},
    Palette{"spectrum", {0x1c1454, 0x2748b8, 0x1f9bd6, 0x35cfa6, 0xa4e45a, 0xf9dc4a, 0xfa9434, 0xe6444a, 0xb0287e, 0x5a1c86}},
    Palette{"ink",      {0xfaf6ec, 0xf1ebdd, 0xd5cdbd, 0x9d9a97, 0x5c6170, 0x2a3042, 0x4e566b, 0x969ba6, 0xd6d4d0, 0xf3efe6}},
};

// Oklab is a linear map of the cube roots of these cone responses, and a spline does not notice a linear map.
constexpr Matrix kToCones{{{0.4122214708, 0.5363325363, 0.0514459929},
                           {0.2119034982, 0.6806995451, 0.1073969566},
                           {0.0883024619, 0.2817188376, 0.6299787005}}};
constexpr Matrix kFromCones{{{4.0767416621, -3.3077115913, 0.2309699292},
                             {-1.2684380046, 2.6097574011, -0.3413193965},
                             {-0.0041960863, -0.7034186147, 1.7076147010}}};
// clang-format on

Triple multiply(const Matrix& matrix, const Triple& v) {
  Triple product{};
  for (size_t i = 0; i < 3; ++i) product[i] = matrix[i][0] * v[0] + matrix[i][1] * v[1] + matrix[i][2] * v[2];
  return product;
}

/// A mix of two sRGB colours, in linear light.
Triple to_linear(uint32_t srgb, uint32_t other = 0, double share = 0) {
  Triple linear{};
  for (size_t i = 0; i < 3; ++i) {
    const double v = std::lerp(srgb >> (16 - 8 * i) & 255, other >> (16 - 8 * i) & 255, share) / 255.0;
    linear[i] = v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4);
  }
  return linear;
}

Triple to_perceptual(uint32_t srgb) {
  Triple cones = multiply(kToCones, to_linear(srgb));
  for (double& response : cones) response = std::cbrt(response);
  return cones;
}

class Curve {
 public:
  explicit Curve(std::string_view name) {
    const auto* palette = std::find_if(kPalettes.begin(), kPalettes.end(),
                                       [&](const Palette& known) { return known.name == name; });
    if (palette == kPalettes.end()) throw std::logic_error("there is no such palette");
    for (const uint32_t stop : palette->stops) stops_.push_back(to_perceptual(stop));
  }

  /// In linear light.
  Triple at(double position) const {
    const double scaled = position * static_cast<double>(stops_.size());
    const auto segment = static_cast<size_t>(scaled);
    const double t = scaled - static_cast<double>(segment);
    const std::array weights{t * ((2 - t) * t - 1), t * t * (3 * t - 5) + 2, t * ((4 - 3 * t) * t + 1),
                             t * t * (t - 1)};
    Triple cones{};
    for (size_t k = 0; k < weights.size(); ++k) {
      const Triple& stop = stops_[(segment + stops_.size() + k - 1) % stops_.size()];
      for (size_t i = 0; i < 3; ++i) cones[i] += weights[k] / 2 * stop[i];
    }
    for (double& response : cones) response *= response * response;
    return multiply(kFromCones, cones);
  }

 private:
  std::vector<Triple> stops_;
};

}  // namespace

std::vector<std::string> palette_names() {
  return names_of(kPalettes);
}

std::vector<uint32_t> parse_colours(std::string_view text) {
  std::vector<uint32_t> colours;
  for (const std::string& word : split(text, ',')) {
    const std::string digits = word.substr(word.starts_with('#') ? 1 : 0);
    if (digits.size() != 6 || digits.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos)
      throw InputError("--colours takes colours such as ff8800, not " + quote(word));
    colours.push_back(static_cast<uint32_t>(std::stoul(digits, nullptr, 16)));
  }
  colours_text(colours);  // for its limits
  return colours;
}

std::string colours_text(const std::vector<uint32_t>& colours) {
  if (colours.empty() || colours.size() > MANDEL_PALETTE_SIZE)
    throw InputError(
        fmt::format("a palette has 1 to {} colours, and this has {}", MANDEL_PALETTE_SIZE, colours.size()));
  return fmt::format("{:06x}", fmt::join(colours, ","));
}

std::vector<uint32_t> key_colours(const Params& params) {
  const auto& name = params.get<std::string>("palette");
  if (name == kCustomPalette) return parse_colours(params.get<std::string>("colours"));
  std::vector<uint32_t> colours(128);
  for (size_t i = 0; i < colours.size(); ++i)
    colours[i] = __builtin_bswap32(palette_swatch(name, static_cast<double>(i) / 128)) >> 8;
  return colours;
}

PaletteTable make_palette(std::string_view name, std::string_view colours) {
  PaletteTable table{};
  if (name == kCustomPalette) {
    const std::vector<uint32_t> keys = parse_colours(colours);
    for (size_t i = 0; i < table.size(); ++i) {
      const double position =
          (static_cast<double>(i) + 0.5) * static_cast<double>(keys.size()) / MANDEL_PALETTE_SIZE;
      const auto key = static_cast<size_t>(position);
      const double share = (1 - std::cos(std::numbers::pi * (position - std::floor(position)))) / 2;
      const Triple colour = to_linear(keys[key], keys[(key + 1) % keys.size()], share);
      table[i] = pack_palette_entry(colour[0], colour[1], colour[2]);
    }
    return table;
  }
  const Curve curve(name);
  for (size_t i = 0; i < table.size(); ++i) {
    const Triple colour = curve.at((static_cast<double>(i) + 0.5) / static_cast<double>(table.size()));
    table[i] = pack_palette_entry(colour[0], colour[1], colour[2]);
  }
  return table;
}

uint32_t palette_swatch(std::string_view name, double position) {
  if (name == kCustomPalette) return 0;
  const Triple colour = Curve(name).at(position);
  uint32_t packed = 0xFF000000U;
  for (size_t i = 0; i < 3; ++i) {
    packed |= static_cast<uint32_t>(255 * std::pow(std::clamp(colour[i], 0.0, 1.0), 1 / 2.2)) << (8 * i);
  }
  return packed;
}

}  // namespace hatviz::mandel

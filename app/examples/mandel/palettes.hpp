// The built-in palettes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernels/mandel/colour.hpp"

namespace hatviz::mandel {

std::vector<std::string> palette_names();
PaletteTable make_palette(std::string_view name);
/// RGBA8.
uint32_t palette_swatch(std::string_view name, double position);

}  // namespace hatviz::mandel

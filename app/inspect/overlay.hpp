// What can be drawn over a picture to show the GPU's work on it.
#pragma once

#include <array>
#include <string_view>

namespace hatviz {

enum class Overlay { none, blocks, cost, divergence, memory };
constexpr std::array<std::string_view, 5> kOverlayNames{"none", "blocks", "cost", "divergence", "memory"};

constexpr std::string_view name_of(Overlay overlay) {
  return kOverlayNames.at(static_cast<size_t>(overlay));
}

}  // namespace hatviz

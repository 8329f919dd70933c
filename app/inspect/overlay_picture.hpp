// A study's blocks, painted as a layer for its picture.
#pragma once

#include "app/inspect/block_values.hpp"

namespace hatviz {

struct OverlayPicture {
  /// Which block is at a pixel, and which of its cells.
  struct Owner {
    size_t block;
    int64_t column;
    int64_t row;
  };

  OverlayPicture(const Study& study, Overlay overlay);

  std::optional<Owner> owner_at(const Study& study, Point pixel) const;
  /// Lays the layer over a picture of the same size.
  void blend_into(Image& picture) const;

  Image layer;  ///< with straight alpha
  std::vector<BlockValue> values;
  double hottest = 0;  ///< the value at the top of the scale

 private:
  void paint_heat(const Study& study, Overlay overlay);
  void paint_blocks(const Study& study);
  void paint_threads(const Study& study);

  std::vector<int32_t> owners_;  ///< for each pixel, the first block that covers it, or -1
};

/// From dark blue through red to pale yellow, for a heat from 0 to 1. Opaque RGBA8.
uint32_t heat_colour(double heat);
/// Neighbouring numbers get colours that are far apart.
uint32_t distinct_colour(size_t number);

}  // namespace hatviz

// A search, worked out as tables: the bands of the pyramid, and the cascade as offsets into integral images.
#pragma once

#include <optional>

#include "interop/coverage.hpp"
#include "kernels/detect/cascade.hpp"
#include "kernels/detect/layout.h"

namespace hatviz::detect {

struct Pyramid {
  /// A band has at most `band_windows` rows of windows, where their step is 1 and where it is 2.
  Pyramid(Size picture, Size window, const Search& search, std::array<int, 2> band_windows);

  std::vector<DetectBand> bands;  ///< the largest level's first
  std::vector<int> taps;
  uint64_t windows = 0;
};

/// The hit of a window at (x, y) of the band.
Box hit_at(const DetectBand& band, int x, int y, Size window);

/// Where the centres of some of a band's windows lie in the photo.
Patch centres_of(const DetectBand& band, const Patch& windows, Size window);

struct TableLayout {
  int pitch;
  int plane;          ///< from the sums to the squares, and from those to the tilted table
  int odd_start = 0;  ///< if not 0, a row holds its even columns, and from here its odd ones

  int offset(int x, int y) const { return y * pitch + (odd_start == 0 ? x : x % 2 * odd_start + x / 2); }
  bool operator==(const TableLayout&) const = default;
};

struct Classifier {
  Classifier(const Cascade& cascade, const TableLayout& layout);

  DetectModel model;
  std::vector<DetectStage> stages;
  std::vector<DetectNode> nodes;
};

/// Whether it is a whole tree, if it is a root.
inline bool is_stump(const DetectNode& node) {
  return node.children[0] < 0 && node.children[1] < 0;
}

inline int32_t short_leaf(int64_t leaf) {
  return static_cast<int32_t>(leaf >> DETECT_DROPPED_BITS);
}

/// If a Haar node's first two boxes share an edge: its two ends, and those of the opposite edge in each box.
std::optional<std::array<int, 6>> joined_corners(const DetectNode& node);

DetectHeat heat_grid(Size picture);

}  // namespace hatviz::detect

// A boosted cascade, a search with it, and what that finds.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <vector>

#include "support/geometry.hpp"

namespace hatviz::detect {

struct Box {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): the comparison with 0 that the compiler writes
  auto operator<=>(const Box&) const = default;
};

/// Haar: a weighted sum of two or three boxes. LBP: the first box is the top left cell of a 3 x 3 grid.
struct Feature {
  std::array<Box, 3> boxes{};
  std::array<float, 3> weights{};
  bool is_tilted = false;
};

struct Node {
  /// Left, then right. Above 0 it is a later node of the tree; otherwise its negative is a leaf.
  std::array<int, 2> children{0, -1};
  size_t feature = 0;
  float threshold = 0;               ///< Haar goes left below it
  std::array<uint32_t, 8> subset{};  ///< LBP goes left if the code's bit is set
};

struct Tree {
  std::vector<Node> nodes;
  std::vector<float> leaves;
};

struct Stage {
  float threshold = 0;  ///< with OpenCV's allowance of 1e-5 taken off
  std::vector<Tree> trees{};
};

constexpr int kLargestWindowArea = 32768;  ///< so that a window's sum of squares fits in 31 bits
constexpr size_t kMostStages = 250;
constexpr size_t kMostTreeNodes = 255;

struct Cascade {
  bool is_lbp = false;
  Size window;
  std::vector<Feature> features{};
  std::vector<Stage> stages{};

  bool has_tilted() const {
    return std::any_of(features.begin(), features.end(),
                       [](const Feature& feature) { return feature.is_tilted; });
  }
};

struct Search {
  double scale_factor = 1.1;
  Size least{};
  Size most{};  ///< empty for the picture's size

  bool operator==(const Search&) const = default;
};

struct Hits {
  std::vector<Box> boxes;           ///< sorted, and not clipped
  std::vector<uint64_t> survivors;  ///< the windows that passed each stage, if that was asked for
};

}  // namespace hatviz::detect

// A shader as it runs: its passes, and what each reads.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "shaders/compiler/listing.hpp"

namespace hatviz::shade {

/// What a pass writes.
enum Slot : size_t { kBufferA, kBufferB, kBufferC, kBufferD, kCubeA, kImage, kSlotCount };
constexpr std::array<const char*, kSlotCount> kSlotTitles{"Buffer A", "Buffer B", "Buffer C",
                                                          "Buffer D", "Cube A",   "Image"};
/// As a file, a launch and an array.
constexpr std::array<const char*, kSlotCount> kSlotNames{"buffer_a", "buffer_b", "buffer_c",
                                                         "buffer_d", "cube_a",   "image"};
constexpr int kCubeSide = 1024;
constexpr size_t kChannelCount = 4;

enum class Shape { flat, cube, volume };
enum class Filter { nearest, linear, mipmap };

/// The sizes of a texture. A cube's six faces are its depth, at every level.
struct Extent {
  Shape shape = Shape::flat;
  int width = 1;
  int height = 1;
  int depth = 1;

  size_t texels() const { return size_t{1} * width * height * depth; }
  Extent at_level(int level) const {
    return {shape, std::max(1, width >> level), std::max(1, height >> level),
            shape == Shape::cube ? depth : std::max(1, depth >> level)};
  }
  int most_levels() const {
    int levels = 1;
    while (std::max({width, height, shape == Shape::cube ? 1 : depth}) >> levels > 0) ++levels;
    return levels;
  }
  /// Of all the levels before this one.
  size_t offset_of(int level) const {
    return level == 0 ? 0 : offset_of(level - 1) + at_level(level - 1).texels();
  }
};

/// RGBA8, level after level, with row 0 at v = 0.
struct Media {
  Extent extent;
  int levels = 1;
  std::vector<uint32_t> texels{};
};

struct Channel {
  enum class Source { nothing, pass, keyboard, media };

  Source source = Source::nothing;
  Slot slot = kBufferA;  ///< of a pass
  std::shared_ptr<const Media> media{};
  Filter filter = Filter::linear;
  bool repeats = false;
  bool plays = false;  ///< it stands in for video or audio, so iChannelTime runs

  Shape shape() const {
    if (source == Source::media) return media->extent.shape;
    return source == Source::pass && slot == kCubeA ? Shape::cube : Shape::flat;
  }
};

struct Pass {
  Slot slot = kImage;
  Listing code{};  ///< Common, then its own
  std::array<Channel, kChannelCount> channels{};
  bool keeps_levels = false;  ///< an Image pass that is stored as a buffer is, for files of more than 8 bits
};

struct Project {
  std::vector<Pass> passes;  ///< in the order in which they run; Image is the last
  bool is_kernel = false;    ///< its one pass is the user's own CUDA, not GLSL
  bool is_tiled = false;     ///< its frames are parts of a larger picture

  bool has_state() const { return passes.size() > 1; }
};

}  // namespace hatviz::shade

// The capability of a runner whose launches have a Coverage: where those cells lie on its picture.
#pragma once

#include "interop/device.hpp"

namespace hatviz {

/// In a picture's pixels.
struct Rectangle {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;

  auto operator<=>(const Rectangle&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

struct BlockMap {
  struct Projection {
    Patch cells;
    Rectangle area;

    /// Where a part of the cells lies; it may be empty.
    Rectangle of(const Patch& part) const;
  };
  /// Memory that the picture shows, and that a thread may read.
  struct Input {
    DeviceSpan memory;
    size_t element_bytes;
    std::function<std::optional<Rectangle>(uint64_t element)> area_of;
    bool is_outlined = false;
  };

  Patch cells{};  ///< all of them
  std::vector<Projection> projections{};
  std::vector<Point> points{};  ///< instead, a place for each cell of a single row
  /// The cells of the float that is stored at this index of a launch's output. Null if no store tells.
  std::function<Patch(uint64_t index)> stored{};
  std::vector<Input> inputs{};

  /// One whose cells fill the picture.
  static BlockMap filling(Size cells, Size picture);
};

class BlockLayout {
 public:
  virtual ~BlockLayout() = default;
  /// Once the scene is complete.
  virtual BlockMap block_map(Size picture) = 0;
};

}  // namespace hatviz

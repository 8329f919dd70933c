#include "app/core/capabilities/block_layout.hpp"

#include <algorithm>
#include <cmath>

namespace hatviz {

Rectangle BlockMap::Projection::of(const Patch& part) const {
  const auto share = [](int64_t offset, int64_t length) {
    return std::clamp(static_cast<double>(offset) / static_cast<double>(length), 0.0, 1.0);
  };
  const auto x = [&](int64_t column) {
    return std::lerp(area.left, area.right, share(column - cells.x, cells.width));
  };
  const auto y = [&](int64_t row) {
    return std::lerp(area.top, area.bottom, share(row - cells.y, cells.height));
  };
  return {x(part.x), y(part.y), x(part.x + part.width), y(part.y + part.height)};
}

BlockMap BlockMap::filling(Size cells, Size picture) {
  const Patch all{0, 0, cells.width, cells.height};
  return {all, {{all, {0, 0, 1.0 * picture.width, 1.0 * picture.height}}}};
}

}  // namespace hatviz

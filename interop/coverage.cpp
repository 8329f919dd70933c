#include "interop/coverage.hpp"

#include <algorithm>

namespace hatviz {

void add_run(Patches& patches, int64_t first, int64_t count, int64_t across, Size tile) {
  while (count > 0) {
    const int64_t column = first % across;
    const int64_t width = std::min(count, across - column);
    const int64_t rows = width == across ? count / across : 1;
    patches.push_back(
        {column * tile.width, first / across * tile.height, width * tile.width, rows * tile.height});
    first += width * rows;
    count -= width * rows;
  }
}

Coverage runs_of(int64_t per_block, int64_t first, int64_t end, int64_t across) {
  return {[=](Dim3 block, Patches& patches) {
    const int64_t start = first + block.x * per_block;
    add_run(patches, start, std::min(per_block, end - start), across);
  }};
}

Coverage tiles_of(Size tile) {
  return {[tile](Dim3 block, Patches& patches) {
    patches.push_back(
        {int64_t{block.x} * tile.width, int64_t{block.y} * tile.height, tile.width, tile.height});
  }};
}

}  // namespace hatviz

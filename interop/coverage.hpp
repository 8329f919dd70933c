// Which part of an example's result each block of a launch computes. Overlays are drawn from this.
#pragma once

#include <functional>

#include "interop/module.hpp"
#include "support/geometry.hpp"

namespace hatviz {

/// A rectangle of cells: samples, elements or bodies. It may reach past the last one.
struct Patch {
  int64_t x = 0;
  int64_t y = 0;
  int64_t width = 1;
  int64_t height = 1;

  int64_t area() const { return width * height; }
  bool holds(int64_t column, int64_t row) const {
    return column >= x && column < x + width && row >= y && row < y + height;
  }
  auto operator<=>(const Patch&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};
using Patches = std::vector<Patch>;

/// Its functions are kept, so they hold no references.
struct Coverage {
  /// Adds a block's cells. Null for a launch that the overlays can do without.
  std::function<void(Dim3 block, Patches& patches)> patches{};
  /// The thread, counted through its block, that has one of those cells. Null if only its stores can tell.
  std::function<unsigned(Dim3 block, int64_t column, int64_t row)> thread_at{};
  bool starts_again = false;  ///< the launches before it were of a rougher picture, or an earlier frame
};

/// Adds `count` tiles from the `first`, where they lie in rows of `across`.
void add_run(Patches& patches, int64_t first, int64_t count, int64_t across, Size tile = {1, 1});
/// Block b has `per_block` cells from first + b·per_block on, up to `end`, in rows of `across`.
Coverage runs_of(int64_t per_block, int64_t first, int64_t end, int64_t across);
/// Block (x, y) has that tile.
Coverage tiles_of(Size tile);

}  // namespace hatviz

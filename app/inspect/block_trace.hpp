// One block, run in the emulator with its loads and stores watched.
#pragma once

#include "app/inspect/study.hpp"

namespace hatviz {

/// Which thread has each cell of a rectangle.
struct ThreadTable {
  static constexpr int kNone = -1;

  Patch cells{0, 0, 0, 0};
  std::vector<int> threads{};

  int at(int64_t column, int64_t row) const {
    return cells.holds(column, row)
               ? threads[static_cast<size_t>((row - cells.y) * cells.width + column - cells.x)]
               : kNone;
  }
};

/// Of one of the block's patches. It is empty if that is very large, or if nothing tells.
ThreadTable threads_of(const Study& study, const StudiedBlock& block, const Patch& patch);

/// One warp's request, kept.
struct WarpRequest {
  bool is_shared;
  bool is_write;
  uint32_t lanes;
  std::array<uint64_t, 32> addresses;
  unsigned bytes;
};

struct BlockTrace {
  std::vector<Rectangle> read{};    ///< by the thread
  std::vector<Rectangle> opened{};  ///< likewise, for inputs that are outlined
  std::vector<Rectangle> tile{};    ///< what the block reads before it first reads shared memory
  /// For each line, the first request of the thread's warp to each buffer.
  std::map<SourceLine, std::vector<WarpRequest>> requests{};
};

/// Only for a study that is sampled.
BlockTrace trace_block(const Study& study, const StudiedBlock& block, unsigned thread);

}  // namespace hatviz

// Runs a kernel's grid on the host, in an order that no correct kernel can depend on.
#pragma once

#include <vector>

#include "interop/activity.hpp"
#include "interop/emu/guarded_memory.hpp"

namespace hatviz::emu {

struct Grid {
  Kernel kernel;
  Geometry geometry;
  void* const* arguments;
  std::vector<const GuardedMemory*> memory;  ///< what the arguments point into
  uint64_t seed;
};

/// Throws Failure for an access out of bounds, or a barrier that not every thread reaches.
void run_grid(const Grid& grid);

}  // namespace hatviz::emu

// A compute example in the terminal: times one kernel or all of them, and reports.
#pragma once

#include "app/headless/renderer.hpp"

namespace hatviz {

/// Fills in the renderer's report and writes the CSV. It leaves the reported kernel's result on the device.
void climb_ladder(const Options& options, HeadlessRenderer& renderer);

}  // namespace hatviz

// The loop that anyone would write first, compiled with -O3 -march=native: what the benchmark compares with.
#pragma once

#include <cstdint>

namespace hatviz::mandel {

/// Writes width × height counts. It takes only plain types, so that no inline library function gets
/// compiled for this machine alone and then shared with the rest of the program.
void run_yardstick(uint32_t* counts, int width, int height, double re, double im, double pixel_size,
                   uint32_t limit, double escape_radius);

}  // namespace hatviz::mandel

// Draws arrays that are on the device into a picture.
#pragma once

#include "interop/pixel_buffer.hpp"
#include "kernels/compute/chart_layout.h"

namespace hatviz::compute {

/// Writes every pixel. `ink` is a byte for each: how much of it the captions cover.
void draw_paper(Device& device, const Target& target, const DeviceSpan& ink);
/// The panel lies within the target. A heat map with a count of 0 is blank, and reads no values.
void draw_panel(Device& device, const Target& target, const ChartPanel& panel, const DeviceSpan& values);

}  // namespace hatviz::compute

// --overlay without a window: the layer for a picture, and what the report says of it.
#pragma once

#include "app/headless/report.hpp"
#include "app/inspect/overlay_picture.hpp"

namespace hatviz {

/// Studies the scene that the runner has finished, and adds to the report. With --dump it writes block_cost.
OverlayPicture study_for_overlay(const RenderJob& job, const KernelVariant& kernel, Runner& runner,
                                 Report& report);

}  // namespace hatviz

// A ladder's own panels.
#pragma once

#include "app/core/capabilities/ladder.hpp"
#include "app/window/engine/engine.hpp"
#include "app/window/gui/widgets.hpp"

namespace hatviz::panels {

void race(Gui& gui, Engine& engine, const Example& example, std::span<const KernelTiming> timings);

}  // namespace hatviz::panels

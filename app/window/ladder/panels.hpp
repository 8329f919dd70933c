// A ladder's own panels.
#pragma once

#include "app/core/capabilities/ladder.hpp"
#include "app/window/engine/engine.hpp"
#include "app/window/gui/widgets.hpp"

namespace hatviz::panels {

/// The kernels' times on each device that has run the problem on show.
class RacePanel {
 public:
  /// Another problem forgets the other devices' times.
  void note(const Example& example, const Params& params, const DeviceInfo& device,
            std::shared_ptr<const std::vector<KernelTiming>> timings);
  void draw(Gui& gui, Engine& engine) const;

 private:
  struct Heat {
    DeviceInfo device;
    std::shared_ptr<const std::vector<KernelTiming>> timings;
  };

  const Example* example_ = nullptr;
  Params params_;
  std::vector<Heat> heats_;  ///< the latest first
};

}  // namespace hatviz::panels

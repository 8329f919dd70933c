// Tries a kernel in a process of its own, where a fault or an endless loop costs nothing.
#pragma once

#include <future>
#include <thread>

#include "app/jobs/render_job.hpp"
#include "app/window/editor/annotations.hpp"
#include "interop/counters.hpp"

namespace hatviz {

struct TrialResult {
  bool has_run = false;
  double ms = 0;
  double wall_ms = 0;  ///< of the whole process
  bool is_right = false;
  std::string verdict{};  ///< the check's, or else why it has not run
  std::optional<Counters> counters{};
  std::vector<editor::LineError> errors{};
};

class EditTrial {
 public:
  /// `job` has the view, the device and any edit. It is stopped after `patience_ms`.
  EditTrial(RenderJob job, double patience_ms, std::function<void()> wake);

  /// Nothing until it has ended, and then only once.
  std::optional<TrialResult> take_result();

 private:
  std::future<TrialResult> result_;
  std::jthread thread_;  ///< ends the process when it goes
};

}  // namespace hatviz

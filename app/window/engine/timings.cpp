#include "app/window/engine/timings.hpp"

#include <algorithm>

namespace hatviz {

void Timings::add(const Activity& activity, double present_ms, std::string setup) {
  frames_.push_back({activity.kernel_ms(), activity.transfer_ms, present_ms, std::move(setup)});
  if (frames_.size() > kKept) frames_.pop_front();
  last_ = activity;
  ++count_;
}

double Timings::frames_per_s() const {
  if (frames_.size() < 2 || frames_.back().age.elapsed_ms() > kRateMs) return 0;
  const auto first = std::find_if(frames_.begin(), frames_.end() - 2, [&](const Frame& frame) {
    return frames_.back().age.ms_after(frame.age) < kRateMs;
  });
  return 1e3 * static_cast<double>(frames_.end() - first - 1) / frames_.back().age.ms_after(first->age);
}

}  // namespace hatviz

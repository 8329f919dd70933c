// What the recent pictures cost.
#pragma once

#include <deque>

#include "interop/activity.hpp"
#include "support/stopwatch.hpp"

namespace hatviz {

class Timings {
 public:
  static constexpr size_t kKept = 64;
  static constexpr double kRateMs = 1000;

  struct Frame {
    double kernel_ms;
    double transfer_ms;
    double present_ms;    ///< on the host: unmapping, and filling the texture
    std::string setup{};  ///< the back end and the kernel
    Stopwatch age{};
  };

  void add(const Activity& activity, double present_ms, std::string setup);
  /// Oldest first.
  const std::deque<Frame>& frames() const { return frames_; }
  const Activity& last() const { return last_; }
  /// Of all that have been added.
  uint64_t count() const { return count_; }
  /// Over the last kRateMs; 0 if too few pictures came.
  double frames_per_s() const;

 private:
  std::deque<Frame> frames_;
  Activity last_;
  uint64_t count_ = 0;
};

}  // namespace hatviz

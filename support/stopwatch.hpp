// Wall-clock intervals in milliseconds.
#pragma once

#include <chrono>

namespace hatviz {

class Stopwatch {
 public:
  double elapsed_ms() const { return Stopwatch().ms_after(*this); }
  /// From the other's start to this one's.
  double ms_after(const Stopwatch& other) const {
    return std::chrono::duration<double, std::milli>(start_ - other.start_).count();
  }
  void restart() { start_ = Clock::now(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace hatviz

// Times every kernel that a device runs on one workload, a short step at a time.
#pragma once

#include "app/examples/compute/workload.hpp"

namespace hatviz::compute {

class Race {
 public:
  Race(Device& device, Workload& workload, std::span<const KernelVariant> kernels, double step_ms);

  bool is_over() const { return current_ == laps.size(); }
  double fraction() const { return static_cast<double>(current_) / static_cast<double>(laps.size()); }
  /// Returns whether a lap has changed.
  bool step();
  /// Takes the laps of an earlier race on the same device and workload.
  void skip(std::vector<Lap> finished);

  std::vector<Lap> laps;

 private:
  bool finish_lap();

  Device& device_;
  Workload& workload_;
  double step_ms_;
  Buffer<float> output_;
  std::unique_ptr<Schedule> schedule_;
  size_t current_ = 0;
  int attempts_ = 0;
  double attempt_ms_ = 0;
  double total_ms_ = 0;
};

}  // namespace hatviz::compute

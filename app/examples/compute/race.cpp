#include "app/examples/compute/race.hpp"

#include "support/error.hpp"

namespace hatviz::compute {
namespace {

/// A kernel that takes longer is stopped, and its time is estimated from how far it got.
constexpr double kLongestAttemptMs = 200;
constexpr int kFewestAttempts = 2;  // the first may include a driver's compiler
constexpr int kMostAttempts = 8;

}  // namespace

Race::Race(Device& device, Workload& workload, std::span<const KernelVariant> kernels, double step_ms)
    : device_(device), workload_(workload), step_ms_(step_ms) {
  for (const KernelVariant& kernel : kernels) {
    if (kernel.grade != KernelVariant::Grade::wrong && kernel.runs_on(device.info()))
      laps.push_back({&kernel});
  }
}

void Race::skip(std::vector<Lap> finished) {
  laps = std::move(finished);
  current_ = laps.size();
}

bool Race::step() {
  Lap& lap = laps[current_];
  if (!schedule_) {
    try {
      output_.reserve(device_, workload_.arrays().output.size(), "the race's output");
      schedule_ = workload_.schedule(tuned(*lap.kernel, device_.info()), step_ms_, &output_);
    } catch (const InputError& error) {
      lap.problem = error.what();
    } catch (const OutOfMemory& error) {
      lap.problem = error.what();
    }
    return !schedule_ && finish_lap();
  }
  const auto take_step = [this] {
    schedule_->step();
    device_.finish();
  };
  attempt_ms_ += time_on(device_, take_step).ms;
  if (!schedule_->is_done() && attempt_ms_ < kLongestAttemptMs) return false;

  const double ms = attempt_ms_ / schedule_->fraction();
  if (attempts_++ == 0 || ms < lap.ms) lap = {lap.kernel, ms, !schedule_->is_done()};
  total_ms_ += std::exchange(attempt_ms_, 0);
  schedule_->rewind();
  return attempts_ >= (total_ms_ > kLongestAttemptMs ? kFewestAttempts : kMostAttempts) && finish_lap();
}

bool Race::finish_lap() {
  schedule_.reset();
  attempts_ = 0;
  total_ms_ = 0;
  if (++current_ == laps.size()) output_ = {};
  return true;
}

}  // namespace hatviz::compute

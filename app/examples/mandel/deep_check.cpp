// A deep picture against direct iteration of some of its samples.
#include <fmt/core.h>

#include "app/examples/mandel/check.hpp"
#include "support/machine.hpp"
#include "support/thread_pool.hpp"

namespace hatviz::mandel {
namespace {

constexpr size_t kFewestSamples = 16;
constexpr size_t kMostSamplesChecked = 1000;
constexpr double kBudgetSeconds = 20;  ///< of one core, by a fixed model, so that the sample repeats
constexpr double kCountTolerance = 1e-3;
constexpr double kNudgePixels = 1e-3;

struct Trial {
  size_t sample;
  uint32_t exact = 0;
  bool is_right = false;
  bool is_unstable = false;
};

/// Evenly spread, however many are taken: the R2 sequence.
std::vector<Trial> choose_trials(const View& view, Size size, std::span<const uint32_t> counts) {
  uint32_t highest = 1000;
  for (const uint32_t count : counts) highest = std::max(highest, count < view.limit ? count : 0);
  const double limbs = static_cast<double>(reference::exact_bits(view)) / 64;
  const double step_seconds = 1e-9 * (150 + 3.5 * std::pow(limbs, 1.7));
  std::vector<Trial> trials;
  for (double seconds = 0; trials.size() < std::min(kMostSamplesChecked, counts.size()) &&
                           (trials.size() < kFewestSamples || seconds < kBudgetSeconds);) {
    const auto along = [&](double stride, int cells) {
      return static_cast<size_t>(std::fmod(0.5 + stride * static_cast<double>(trials.size()), 1) * cells);
    };
    const size_t sample =
        counts.size() <= kMostSamplesChecked && step_seconds * highest * counts.size() < kBudgetSeconds
            ? trials.size()
            : along(0.5698402909980532, size.height) * size.width + along(0.7548776662466927, size.width);
    trials.push_back({sample});
    seconds += step_seconds * std::min(counts[sample], highest);
  }
  return trials;
}

}  // namespace

CheckResult check_deep_counts(const View& view, Sampling sampling, std::span<const uint32_t> counts) {
  const Size size = sampling.field_size(view.size);
  std::vector<Trial> trials = choose_trials(view, size, counts);
  ThreadPool(usable_threads()).run(trials.size(), [&](size_t i) {
    Trial& trial = trials[i];
    const size_t row = trial.sample / size.width;
    const Point centre{(static_cast<double>(trial.sample % size.width) + 0.5) * sampling.spacing(),
                       (static_cast<double>(row) + 0.5) * sampling.spacing()};
    trial.exact = reference::exact_count(view, centre);
    trial.is_right =
        std::abs(static_cast<double>(counts[trial.sample]) - trial.exact) <= kCountTolerance * trial.exact;
    for (const auto& [x, y] : {Point{1, 0}, Point{0, 1}, Point{-1, 0}, Point{0, -1}}) {
      if (trial.is_right || trial.is_unstable) break;
      trial.is_unstable = reference::exact_count(view, {centre.x + kNudgePixels * x,
                                                        centre.y + kNudgePixels * y}) != trial.exact;
    }
  });
  const size_t unstable = std::erase_if(trials, [](const Trial& trial) { return trial.is_unstable; });
  const size_t judged = trials.size();
  std::erase_if(trials, [](const Trial& trial) { return trial.is_right; });
  CheckResult result{
      .max_error = judged > 0 ? static_cast<double>(trials.size()) / static_cast<double>(judged) : 1,
      .tolerance = 0.01};
  result.passed = result.max_error <= result.tolerance;
  result.detail = fmt::format("{} of {} sampled counts are within 0.1% of direct iteration's",
                              judged - trials.size(), judged);
  if (unstable > 0)
    result.detail += fmt::format(", leaving out {} that a thousandth of a pixel changes", unstable);
  if (!result.passed && !trials.empty()) {
    const Trial& first = trials.front();
    result.detail +=
        fmt::format("; the one at sample ({}, {}) is {} and should be {}", first.sample % size.width,
                    first.sample / size.width, counts[first.sample], first.exact);
  }
  return result;
}

}  // namespace hatviz::mandel

// The share of the window's width and height at which a shader is rendered, chosen to hold a frame rate.
#pragma once

#include <algorithm>
#include <cmath>

#include "support/geometry.hpp"

namespace hatviz::shade {

inline Size scaled(Size size, double scale) {
  const auto side = [&](int length) { return std::max(1, static_cast<int>(std::lround(length * scale))); };
  return {side(size.width), side(size.height)};
}

class RenderScale {
 public:
  static constexpr double kLeast = 0.25;

  explicit RenderScale(double start = 1, double least = kLeast)
      : least_(std::max(least, kLeast)), value_(std::max(start, least_)) {}

  double value() const { return value_; }

  /// Takes a frame's time. Returns whether the scale has changed, which it does only after several frames
  /// that agree, and only for a time more than `tolerance` times the budget, or well below it.
  bool follow(double frame_ms, double budget_ms, double tolerance, bool may_grow) {
    constexpr int kAgreeing = 4;
    const int verdict = frame_ms > tolerance * budget_ms         ? -1
                        : may_grow && frame_ms < 0.6 * budget_ms ? 1
                                                                 : 0;
    streak_ = verdict == 0 || verdict * streak_ < 0 ? verdict : streak_ + verdict;
    return std::abs(streak_) >= kAgreeing && fit(frame_ms, budget_ms);
  }

  /// Goes at once to the scale at which such a frame would fit the budget.
  bool fit(double frame_ms, double budget_ms) {
    constexpr double kSteps = 20;
    const double before = value_;
    value_ = std::clamp(
        std::floor(kSteps * value_ * std::sqrt(budget_ms / std::max(frame_ms, 1e-3))) / kSteps, least_, 1.0);
    streak_ = 0;
    return value_ != before;
  }

 private:
  double least_;
  double value_;
  int streak_ = 0;
};

}  // namespace hatviz::shade

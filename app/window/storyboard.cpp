#include "app/window/storyboard.hpp"

#include <algorithm>
#include <cmath>

namespace hatviz {
namespace {

double step_between(double from, double to) {
  return std::clamp(std::round(1000 * (to - from)) / 1000, kKeyframeSeconds.low, kKeyframeSeconds.high);
}

}  // namespace

SavedView Storyboard::view() const {
  return {.example = example,
          .params = keyframes.front().params,
          .resolution = resolution,
          .time = keyframes.front().time,
          .fps = fps,
          .keyframes = {keyframes.begin() + 1, keyframes.end()},
          .loops = loops};
}

Sequence Storyboard::sequence(Size size) const {
  std::vector<Keyframe> states = keyframes;
  for (Keyframe& state : states)
    state.params = example->navigator->resized({state.params, resolution.value_or(size)}, size);
  return Sequence({.example = example,
                   .params = states.front().params,
                   .time = states.front().time,
                   .keyframes = {states.begin() + 1, states.end()},
                   .resolution = size,
                   .fps = fps.value_or(RenderJob{}.fps),
                   .loops = loops});
}

size_t Storyboard::insert(Keyframe keyframe, double moment, const std::vector<double>& moments) {
  keyframes.push_back(std::move(keyframe));
  std::vector<double> longer(moments.begin(), moments.begin() + std::ssize(keyframes) - 1);
  longer.push_back(moment);
  return move(keyframes.size() - 1, moment, longer);
}

size_t Storyboard::move(size_t index, double moment, const std::vector<double>& moments) {
  std::vector<double> times(moments.begin(), moments.begin() + std::ssize(keyframes));
  const Keyframe moved = keyframes[index];
  times.erase(times.begin() + static_cast<ptrdiff_t>(index));
  keyframes.erase(keyframes.begin() + static_cast<ptrdiff_t>(index));
  const auto place = std::ranges::upper_bound(times, moment) - times.begin();
  times.insert(times.begin() + place, moment);
  keyframes.insert(keyframes.begin() + place, moved);
  keyframes.front().seconds.reset();
  for (size_t i = 1; i < keyframes.size(); ++i) keyframes[i].seconds = step_between(times[i - 1], times[i]);
  return static_cast<size_t>(place);
}

void Storyboard::remove(size_t index, const std::vector<double>& moments) {
  if (index > 0 && index + 1 < keyframes.size())
    keyframes[index + 1].seconds = step_between(moments[index - 1], moments[index + 1]);
  keyframes.erase(keyframes.begin() + static_cast<ptrdiff_t>(index));
}

}  // namespace hatviz

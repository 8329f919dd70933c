#include "app/headless/loop_fader.hpp"

#include <cmath>

namespace hatviz {

LoopFader::LoopFader(const RenderJob& job, const HeadlessSetting& setting, const Sequence& sequence)
    : job_(job), setting_(setting), sequence_(sequence) {
  job_.timing = {};
  job_.device.request.tracing = {};
  job_.inputs.warning.clear();  // the first runner has given the warnings
  job_.inputs.reach.outside.clear();
}

void LoopFader::blend(int frame, Image& image) {
  const std::optional<Sequence::Fade> fade = sequence_.fade_at(frame);
  if (!fade) return;
  if (!harness_) harness_.emplace(job_, setting_);
  for (; next_frame_ < frame; ++next_frame_) {
    if (const auto passed = sequence_.fade_at(next_frame_)) harness_->pass_through(passed->scene);
  }
  ++next_frame_;
  harness_->render(fade->scene);
  const Image other =
      job_.outputs.shows_panels ? setting_.capture_window(job_, fade->scene) : harness_->picture();
  const auto weight = static_cast<float>(fade->weight);
  const auto channels = std::as_writable_bytes(std::span(image.pixels));
  const auto others = std::as_bytes(std::span(other.pixels));
  for (size_t i = 0; i < channels.size(); ++i) {
    const auto from = static_cast<float>(channels[i]);
    channels[i] = static_cast<std::byte>(from + weight * (static_cast<float>(others[i]) - from) + 0.5F);
  }
  for (size_t i = 0; i < image.levels.size(); ++i)
    image.levels[i] = std::lerp(image.levels[i], other.levels[i], weight);
}

}  // namespace hatviz

#include "app/window/recorder.hpp"

#include <fmt/core.h>

#include "app/window/screenshots.hpp"
#include "interop/gl/context.hpp"
#include "support/error.hpp"

namespace hatviz {

void Recorder::Take::fill(int64_t until) {
  try {
    for (; frames < until && !has_failed; ++frames) video.add(shown);
  } catch (const InputError&) {
    has_failed = true;
    throw;
  }
}

void Recorder::start(std::string_view example, Size size) {
  const fs::path stem = output_folder() / dated_name(example);
  fs::path path = stem.string() + ".mp4";
  std::error_code error;
  for (int n = 2; fs::exists(path, error); ++n) path = fmt::format("{}-{}.mp4", stem.string(), n);
  try {
    take_ = std::make_shared<Take>(path, size);
  } catch (const InputError& problem) {
    return notices_.complain(problem.what());
  }
  recovery_.keep_video({take_->video.draft(), path});
  size_ = size;
  has_picture_ = false;
  notices_.say("Recording. The same button or V stops it");
}

void Recorder::stop() {
  if (!take_) return;
  finishing_.push_back(take_);
  writer_.add(
      [&notices = notices_, take = std::exchange(take_, nullptr), end = has_picture_ ? frame_now() + 1 : 1] {
        take->fill(end);
        if (take->has_failed) return;
        take->video.finish([&](const fs::path&) {
          if (take->has_failed) throw InputError("the recording was discarded");
        });
        take->is_saved = true;
        notices.say("Saved " + take->path.string());
      });
}

void Recorder::add_waits(std::vector<Wait>& waits) {
  if (take_) {
    const int64_t seconds = has_picture_ ? frame_now() / 30 : 0;
    waits.push_back({"recording", fmt::format("Recording, {}:{:02}", seconds / 60, seconds % 60),
                     [this] { stop(); }, std::nullopt, "Stop, and save the video"});
  }
  std::erase_if(finishing_, [](const std::weak_ptr<Take>& take) { return take.expired(); });
  for (const std::weak_ptr<Take>& held : finishing_) {
    const std::shared_ptr<Take> take = held.lock();
    if (!take || take->has_failed || take->is_saved) continue;
    const auto discard = [held] {
      if (const auto unwanted = held.lock()) unwanted->has_failed = true;
    };
    waits.push_back(
        {"video", "Finishing " + take->path.filename().string(), discard, std::nullopt, "Discard the video"});
  }
}

// If the encoder falls behind, pictures are left out, and the one before stands for longer.
void Recorder::look(Size framebuffer, const std::function<void(Size video)>& paint) {
  constexpr int kMostWaiting = 6;
  const bool fits = size_.width <= framebuffer.width && size_.height <= framebuffer.height;
  if (take_ && !fits)
    notices_.complain("the recording has ended, since the window is now smaller than the video");
  if (take_ && (!fits || take_->has_failed)) stop();
  if (!take_ || take_->waiting >= kMostWaiting) return;
  if (!has_picture_) clock_.restart();
  const int64_t frame = std::exchange(has_picture_, true)
                            ? frame_now()
                            : 0;  // the first picture is frame 0, however late it comes
  const auto image = std::make_shared<Image>(size_);
  paint(size_);
  gl::read_framebuffer(size_, std::as_writable_bytes(std::span(image->pixels)));
  ++take_->waiting;
  writer_.add([take = take_, image, frame] {
    take->fill(frame);
    take->shown = std::move(*image);
    --take->waiting;
  });
}

}  // namespace hatviz

// Records the picture, without the panels, as it is seen: a video at 30 frames a second of the wall clock.
#pragma once

#include <atomic>

#include "app/window/extension.hpp"
#include "support/media/video.hpp"
#include "support/stopwatch.hpp"

namespace hatviz {

class Recorder {
 public:
  Recorder(Notices& notices, Recovery& recovery) : notices_(notices), recovery_(recovery), writer_(notices) {}
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  /// Finishes the file.
  ~Recorder() { stop(); }

  bool is_recording() const { return take_ != nullptr; }
  /// Into a new file in the output folder.
  void start(std::string_view example, Size size);
  void stop();
  /// Has the picture painted into a corner of the bound framebuffer, and reads it. A framebuffer that is too
  /// small for that ends the video.
  void look(Size framebuffer, const std::function<void(Size video)>& paint);
  /// The recording, and those that are being finished.
  void add_waits(std::vector<Wait>& waits);

 private:
  /// What the encoding thread works on.
  struct Take {
    Take(const fs::path& name, Size size) : path(name), video(name, size, "30", {}), shown(size) {}

    const fs::path path;
    VideoWriter video;
    Image shown;
    int64_t frames = 0;
    std::atomic<int> waiting{0};
    std::atomic<bool> has_failed{false};  ///< or it is no longer wanted
    std::atomic<bool> is_saved{false};

    /// Repeats what is shown, up to that frame.
    void fill(int64_t until);
  };

  int64_t frame_now() const { return static_cast<int64_t>(clock_.elapsed_ms() * 30 / 1000); }

  Notices& notices_;
  Recovery& recovery_;
  std::shared_ptr<Take> take_;
  std::vector<std::weak_ptr<Take>> finishing_;
  Size size_;
  Stopwatch clock_;
  bool has_picture_ = false;
  BackgroundWriter writer_;
};

}  // namespace hatviz

#include "app/window/capture.hpp"

#include <thread>

#include "app/core/capabilities/ladder.hpp"
#include "app/window/window_state.hpp"
#include "support/error.hpp"

namespace hatviz {

Image capture_window(const RenderJob& job, const Scene& scene) {
  constexpr int kMostFramesToSettle = 8;
  WindowRequest shown{.job = job, .view_is_given = true};
  shown.job.params = scene.params;
  shown.job.time = scene.time;
  shown.job.device.request.tracing = {};
  shown.job.inputs.warning.clear();
  shown.job.inputs.reach = {};  // the headless run has judged it, and nobody is there to ask
  const gl::OffscreenTarget target(scene.size);
  WindowState state(shown, {}, {}, [] {});
  Engine& engine = state.engine;
  state.is_capture = true;

  // The timings panel gets as many whole renders as the report. A ladder times its own.
  const int runs = job.example->capability<Ladder>() != nullptr ? 1 : job.runs();
  for (int run = 0; run < runs; ++run) {
    engine.repeat();
    for (state.update(scene.size, 1); !engine.is_idle(); state.update(scene.size, 1)) engine.wait_for_news();
    if (const auto& failure = engine.status().failure) throw BackendError(failure->message);
  }
  for (state.update(scene.size, 1); state.treatment().is_unfinished; state.update(scene.size, 1))
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  for (int frame = 0; frame < kMostFramesToSettle && state.idle_ms() <= 0; ++frame)
    state.update(scene.size, 1);
  state.paint();
  Image image(scene.size);
  gl::read_framebuffer(scene.size, std::as_writable_bytes(std::span(image.pixels)));
  return image;
}

}  // namespace hatviz

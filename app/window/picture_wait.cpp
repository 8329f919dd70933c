#include "app/window/picture_wait.hpp"

#include <fmt/core.h>

namespace hatviz {

std::optional<Wait> picture_wait(Gui& gui, Engine& engine, Session& session) {
  constexpr double kUnnoticedMs = 400;
  constexpr double kPollMs = 250;  // a worker that is inside a driver sends no news
  const Engine::Status& status = engine.status();
  const bool is_in_driver = engine.is_switching() || engine.is_compiling();
  if (!is_in_driver && (status.complete || status.failure || session.paused())) return std::nullopt;
  gui.wake_in(kPollMs);
  if (engine.waited_ms() < kUnnoticedMs) return std::nullopt;

  const auto leave_driver = [&engine] { engine.leave_driver(); };
  if (engine.is_switching()) return Wait{"picture", "Opening the device", leave_driver};
  if (is_in_driver) {
    return Wait{
        "picture",
        fmt::format("Compiling kernels for {}, {:.0f} s", engine.device().api, engine.waited_ms() / 1e3),
        leave_driver, std::nullopt, "Stop waiting, and go on with the cpu back end"};
  }
  const auto stop = [&engine, &session] {
    session.set_paused(true);
    engine.hold(true);
  };
  return Wait{"picture", status.phase.empty() ? "Rendering" : as_sentence(std::string(status.phase)), stop,
              status.fraction, "Stop here. Space goes on"};
}

}  // namespace hatviz

#include "app/headless/progress_bar.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>
#include <utility>

namespace hatviz {

namespace {

std::FILE* program_stream = nullptr;

std::string time_left(double seconds) {
  const auto whole = static_cast<int64_t>(std::min(seconds, 1e9) + 1);
  if (whole < 120) return fmt::format(", {} s left", whole);
  return whole < 7200 ? fmt::format(", {} min left", (whole + 30) / 60)
                      : fmt::format(", {} h {} min left", whole / 3600, whole / 60 % 60);
}

}  // namespace

void ProgressBar::report_to_program(std::FILE* stream) {
  program_stream = stream;
  std::thread([watched = pollfd{fileno(stream), 0, 0}]() mutable {
    while (poll(&watched, 1, -1) < 0) {
    }
    std::raise(SIGKILL);  // whatever is under way survives that, and can be resumed
  }).detach();
}

bool ProgressBar::has_program() {
  return program_stream != nullptr;
}

void ProgressBar::show(double fraction, std::string_view text) {
  constexpr int kWidth = 30;
  constexpr double kRedrawMs = 50;
  constexpr double kProgramMs = 250;
  constexpr double kFirstLineMs = 2000;
  const double ms = clock_.elapsed_ms();
  if (ms < due_ms_ && !(has_program() && fraction >= 1)) return;
  const std::string left = fraction > 0 && fraction < 1 ? time_left(ms / 1e3 * (1 / fraction - 1)) : "";
  if (has_program()) {
    fmt::print(program_stream, "progress {:.4f} {}{}\n", std::min(fraction, 1.0), text, left);
    std::fflush(program_stream);
    due_ms_ = ms + kProgramMs;
  } else if (isatty(STDERR_FILENO) != 0) {
    std::fflush(stdout);
    fmt::print(stderr, "\r[{:<{}}] {}{}\33[K",
               std::string(static_cast<size_t>(kWidth * std::min(fraction, 1.0)), '#'), kWidth, text, left);
    is_shown_ = true;
    due_ms_ = ms + kRedrawMs;
  } else if (writes_to_logs_ && fraction < 1 &&
             ms > logged_ms_ + std::min(logged_ms_ / 2 + kFirstLineMs, 60'000.0)) {
    fmt::print(stderr, "{}{}{}\n", text, fraction > 0 ? fmt::format(": {:.0f}%", 100 * fraction) : "", left);
    logged_ms_ = ms;
  }
}

void ProgressBar::clear() {
  if (std::exchange(is_shown_, false)) std::fputs("\r\33[K", stderr);
}

}  // namespace hatviz

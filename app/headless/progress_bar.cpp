#include "app/headless/progress_bar.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <utility>

namespace hatviz {

void ProgressBar::show(double fraction, std::string_view text) {
  constexpr int kWidth = 30;
  constexpr double kRedrawMs = 50;
  constexpr double kFirstLineMs = 2000;
  const double ms = clock_.elapsed_ms();
  if (ms < due_ms_) return;
  const std::string left = fraction > 0 ? fmt::format(", {:.0f} s left", ms / 1e3 * (1 / fraction - 1)) : "";
  if (isatty(STDERR_FILENO) != 0) {
    std::fflush(stdout);
    fmt::print(stderr, "\r[{:<{}}] {}{}\33[K", std::string(static_cast<size_t>(kWidth * fraction), '#'),
               kWidth, text, left);
    is_shown_ = true;
    due_ms_ = ms + kRedrawMs;
  } else if (writes_to_logs_ && fraction < 1 && ms > 1.5 * logged_ms_ + kFirstLineMs) {
    fmt::print(stderr, "{}: {:.0f}%{}\n", text, 100 * fraction, left);
    logged_ms_ = ms;
  }
}

void ProgressBar::clear() {
  if (std::exchange(is_shown_, false)) std::fputs("\r\33[K", stderr);
}

}  // namespace hatviz

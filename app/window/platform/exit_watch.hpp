// Tells the ways of being asked to stop from a crash.
#pragma once

#include <functional>
#include <thread>

namespace hatviz {

/// While it lives, the first Ctrl-C, SIGTERM or SIGHUP is noted instead of ending the process. One at a time.
class ExitWatch {
 public:
  /// `wake` is called on another thread after a signal. `on_lost_display` is called if Xlib ends the process.
  ExitWatch(std::function<void()> wake, std::function<void()> on_lost_display);
  ExitWatch(const ExitWatch&) = delete;
  ExitWatch& operator=(const ExitWatch&) = delete;
  ~ExitWatch();

  /// The signal that came, or 0.
  static int signal();

 private:
  std::thread waker_;
};

}  // namespace hatviz

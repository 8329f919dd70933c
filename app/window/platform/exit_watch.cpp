#include "app/window/platform/exit_watch.hpp"

#include <semaphore.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "support/error.hpp"

namespace hatviz {
namespace {

constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};

// Handlers of signals and of exit() get no argument to carry these.
sem_t signalled;
std::atomic<int> caught{0};
std::array<struct sigaction, kSignals.size()> previous;
std::function<void()> lost_display;

void on_signal(int number) {
  caught = number;
  sem_post(&signalled);
}

/// Xlib calls exit() when the server goes away. Static destructors must not run under the busy worker.
void on_exit() {
  if (!lost_display) return;
  lost_display();
  std::fputs("hatviz: the display has gone away\n", stderr);
  std::_Exit(kExitBackendFailed);
}

}  // namespace

ExitWatch::ExitWatch(std::function<void()> wake, std::function<void()> on_lost_display) {
  sem_init(&signalled, 0, 0);
  waker_ = std::thread([wake = std::move(wake)] {
    while (sem_wait(&signalled) != 0) {
    }
    wake();
  });
  lost_display = std::move(on_lost_display);
  std::atexit(on_exit);
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  for (size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], nullptr, &previous[i]);
    if (previous[i].sa_handler != SIG_IGN) sigaction(kSignals[i], &action, nullptr);  // as under nohup
  }
}

ExitWatch::~ExitWatch() {
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previous[i], nullptr);
  lost_display = nullptr;
  sem_post(&signalled);
  waker_.join();
}

int ExitWatch::signal() {
  return caught;
}

}  // namespace hatviz

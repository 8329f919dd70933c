#include "support/background.hpp"

#include <atomic>
#include <thread>

namespace hatviz {
namespace {

std::atomic<int> background_threads{0};

}  // namespace

void run_in_background(std::function<void()> work) {
  ++background_threads;
  std::thread([work = std::move(work)]() mutable {
    work();
    work = nullptr;
    --background_threads;
  }).detach();
}

bool is_background_busy() {
  return background_threads > 0;
}

}  // namespace hatviz

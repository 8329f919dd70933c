#include "app/window/chores.hpp"

namespace hatviz {

Chores::~Chores() {
  add(nullptr);
  thread_.join();
}

void Chores::add(std::function<void()> chore) {
  const std::lock_guard lock(mutex_);
  queue_.push_back(std::move(chore));
  added_.notify_one();
}

void Chores::run() {
  while (true) {
    std::unique_lock lock(mutex_);
    added_.wait(lock, [this] { return !queue_.empty(); });
    const std::function<void()> chore = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    if (!chore) return;
    try {
      chore();
    } catch (const std::exception& error) {
      notices_.complain(error.what());
    }
  }
}

}  // namespace hatviz

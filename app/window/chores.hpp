// A thread for encoding and writing files, so that a slow disk never delays input.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "app/window/notices.hpp"

namespace hatviz {

class Chores {
 public:
  /// What a chore throws becomes a notice.
  explicit Chores(Notices& notices) : notices_(notices), thread_([this] { run(); }) {}
  Chores(const Chores&) = delete;
  Chores& operator=(const Chores&) = delete;
  /// Finishes them all.
  ~Chores();

  /// They run in order.
  void add(std::function<void()> chore);

 private:
  void run();

  Notices& notices_;
  std::mutex mutex_;
  std::condition_variable added_;
  std::deque<std::function<void()>> queue_;
  std::thread thread_;
};

}  // namespace hatviz

// A parallel loop over a fixed set of threads.
#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace hatviz {

class ThreadPool {
 public:
  using Task = std::function<void(size_t index)>;

  /// `threads` includes the one that calls run().
  explicit ThreadPool(int threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  /// Calls task(0) … task(count − 1), each on whichever thread is free, and rethrows what one of them threw.
  void run(size_t count, const Task& task);

 private:
  void serve();
  void work(size_t count, const Task& task);
  void stop();

  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable left_;
  const Task* task_ = nullptr;
  size_t count_ = 0;
  std::atomic<size_t> next_{0};
  std::atomic<int> working_{0};
  std::atomic<size_t> round_{0};
  bool stopping_ = false;
  std::exception_ptr failure_;
  std::vector<std::thread> helpers_;
};

}  // namespace hatviz

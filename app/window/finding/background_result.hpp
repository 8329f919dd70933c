// A value that another thread works out, such as a folder's listing. Nothing ever waits for it, since a disk
// may be slow or gone.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "support/background.hpp"

namespace hatviz::finding {

template <class T>
class BackgroundResult {
 public:
  BackgroundResult() = default;
  BackgroundResult(const BackgroundResult&) = delete;
  BackgroundResult& operator=(const BackgroundResult&) = delete;
  ~BackgroundResult() { abandon(); }

  /// Abandons earlier work. `work` owns all that it uses, and does not throw. `wake` is called when it is
  /// done.
  void start(std::function<T()> work, const std::function<void()>& wake) {
    abandon();
    shared_ = std::make_shared<Shared>();
    shared_->wake = wake;
    run_in_background([shared = shared_, work = std::move(work)] {
      T result = work();
      const std::lock_guard lock(shared->mutex);
      shared->result.emplace(std::move(result));
      if (shared->wake) shared->wake();
    });
  }

  /// From start() until the result is taken.
  bool is_pending() const { return shared_ != nullptr; }

  std::optional<T> take() {
    const std::shared_ptr<Shared> shared = shared_;
    if (!shared) return std::nullopt;
    const std::lock_guard lock(shared->mutex);
    if (shared->result) shared_.reset();
    return std::move(shared->result);
  }

 private:
  struct Shared {
    std::mutex mutex;
    std::function<void()> wake;
    std::optional<T> result;
  };

  void abandon() {
    if (!shared_) return;
    const std::lock_guard lock(shared_->mutex);
    shared_->wake = nullptr;  // the window may be gone before the work is done
  }

  std::shared_ptr<Shared> shared_;
};

}  // namespace hatviz::finding

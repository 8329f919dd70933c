// Runs exports one after another, each as a process of its own. So an export is the command line's very job,
// it can be ended at any moment, and a driver that fails takes only the export with it.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "app/window/recovery.hpp"
#include "support/child_process.hpp"

namespace hatviz {

class ExportQueue {
 public:
  struct Job {
    UnfinishedExport order;
    bool outlasts_window = false;  ///< closing waits for it
    bool replaces = false;         ///< its output was there when it was ordered
    uint64_t number = 0;
    std::optional<double> fraction{};  ///< once it has reported
    std::string text{};                ///< "frame 3 of 90, 12 s left"
    bool is_cancelled = false;
  };

  ExportQueue(Notices& notices, Recovery& recovery, std::function<void()> wake);
  ExportQueue(const ExportQueue&) = delete;
  ExportQueue& operator=(const ExportQueue&) = delete;
  /// What is unfinished stays in the journal.
  ~ExportQueue();

  void add(UnfinishedExport order, bool outlasts_window = false);
  /// Leaves nothing of it behind.
  void cancel(uint64_t number);
  /// The one that is running comes first.
  std::vector<Job> jobs() const;

 private:
  using Lock = std::unique_lock<std::mutex>;

  void run();
  /// The first job. Returns false if it was interrupted by the window's closing.
  bool run_first(Lock& lock);
  void listen(ChildProcess& child);
  void write_journal();

  Notices& notices_;
  Recovery& recovery_;
  std::function<void()> wake_;
  mutable std::mutex mutex_;  ///< guards the rest
  std::condition_variable added_;
  std::deque<Job> jobs_;
  uint64_t last_number_ = 0;
  ChildProcess* child_ = nullptr;
  bool is_closing_ = false;
  std::thread thread_;
};

/// Removes the frames that an unfinished export has written.
void discard_frames(const UnfinishedExport& order);

}  // namespace hatviz

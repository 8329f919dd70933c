// Notices changes to files by looking at them, which also works where the kernel sends no notification: on
// NFS, and on WSL2's Windows drives.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "support/files.hpp"

namespace hatviz {

/// A file or folder as it was at some moment. One that is missing has a state too.
struct FileState {
  /// Take it before reading the file, so that no change falls between the two.
  explicit FileState(fs::path file);

  fs::path path;
  size_t digest = 0;  ///< of a small file's contents, a large one's size and time, or a folder's names

  bool operator==(const FileState&) const = default;
};

class FileWatch {
 public:
  /// `on_change` is called on the watch's thread.
  explicit FileWatch(std::function<void()> on_change) : on_change_(std::move(on_change)) {}
  FileWatch(const FileWatch&) = delete;
  FileWatch& operator=(const FileWatch&) = delete;
  ~FileWatch();

  /// Replaces what is watched. With nothing, the thread sleeps.
  void watch(const std::vector<FileState>& files);
  uint64_t changes() const { return changes_; }

 private:
  void run();

  std::function<void()> on_change_;
  std::atomic<uint64_t> changes_{0};
  std::mutex mutex_;
  std::condition_variable told_;
  std::vector<FileState> given_;
  bool stopping_ = false;
  std::thread thread_{[this] { run(); }};
};

}  // namespace hatviz

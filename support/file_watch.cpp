#include "support/file_watch.hpp"

#include <fmt/core.h>

namespace hatviz {
namespace {

constexpr size_t kMostComparedBytes = 256 << 10;
constexpr std::chrono::milliseconds kLookInterval{120};

}  // namespace

// Opening a file is what makes an NFS client ask the server again, so the reading comes first.
FileState::FileState(fs::path file) : path(std::move(file)) {
  const std::hash<std::string> hash;
  std::error_code error;
  if (fs::is_directory(path, error)) {
    for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator();
         entry.increment(error))
      digest += hash(entry->path().string());
    return;
  }
  std::string seen = read_start(path, kMostComparedBytes);
  const uintmax_t size = fs::file_size(path, error);
  if (seen.size() == kMostComparedBytes)
    seen += std::to_string(fs::last_write_time(path, error).time_since_epoch().count());
  digest = hash(seen) + size;
}

FileWatch::~FileWatch() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  told_.notify_all();
  thread_.join();
}

void FileWatch::watch(const std::vector<FileState>& files) {
  const std::lock_guard lock(mutex_);
  if (given_ == files) return;
  given_ = files;
  told_.notify_all();
}

void FileWatch::run() {
  std::vector<FileState> watched;
  std::vector<FileState> seen;
  std::unique_lock lock(mutex_);
  while (true) {
    told_.wait(lock, [this] { return stopping_ || !given_.empty(); });
    if (told_.wait_for(lock, kLookInterval, [this] { return stopping_; })) return;
    if (watched != given_) seen = watched = given_;
    lock.unlock();
    bool has_changed = false;
    for (FileState& state : seen) {
      const FileState now(state.path);
      has_changed |= now != state;
      state = now;
    }
    if (has_changed) {
      ++changes_;
      on_change_();
    }
    lock.lock();
  }
}

}  // namespace hatviz

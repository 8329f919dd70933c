// What an open window has not saved yet, kept on disk, so that the next start can offer it after a crash.
#pragma once

#include "app/core/scene.hpp"
#include "support/files.hpp"

namespace hatviz {

struct UnfinishedVideo {
  fs::path draft;
  fs::path name;

  bool operator==(const UnfinishedVideo&) const = default;
};

/// A run of hatviz that the Export dialog has ordered.
struct UnfinishedExport {
  std::vector<std::string> arguments;
  fs::path folder;  ///< that it runs in
  fs::path output;
  bool has_frames = false;  ///< so --resume goes on with it
};

struct UnsavedWork {
  std::string view{};  ///< in which the last edit was made
  Drafts drafts{};
  std::vector<UnfinishedVideo> videos{};
  std::vector<UnfinishedExport> exports{};

  bool empty() const { return drafts.empty() && videos.empty() && exports.empty(); }
};

/// One window's folder, which is locked while a process looks after it.
class Journal {
 public:
  /// A new one in `parent`. It is on disk only while it holds something.
  explicit Journal(const fs::path& parent);
  /// Those whose windows have gone. One that cannot be read stays as it is, and adds to `problems`.
  static std::vector<std::pair<Journal, UnsavedWork>> find_abandoned(const fs::path& parent,
                                                                     std::vector<std::string>& problems);

  /// Throws InputError.
  void write(const UnsavedWork& work);

 private:
  Journal(fs::path folder, FileDescriptor lock) : folder_(std::move(folder)), lock_(std::move(lock)) {}

  fs::path folder_;
  FileDescriptor lock_;
};

}  // namespace hatviz

// A private folder in TMPDIR, which is removed with all that it holds.
#pragma once

#include "support/files.hpp"

namespace hatviz {

class ScratchFolder {
 public:
  /// Throws InputError.
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

 private:
  fs::path path_;
};

}  // namespace hatviz

// A private folder with a bounded number of small files, each found by a key.
#pragma once

#include <vector>

#include "support/files.hpp"

namespace hatviz {

/// The folder's regular files with that extension, in any letter case. Newest first.
std::vector<fs::path> newest_files(const fs::path& folder, std::string_view extension);

struct Shelf {
  fs::path folder;  ///< empty if nothing may be kept
  std::string_view extension;
  size_t most_files;

  /// Empty without a folder. The name does not give the key away.
  fs::path path_of(std::string_view key) const;
  /// Also removes the oldest files beyond the limit. Throws InputError.
  void put(std::string_view key, std::string_view contents) const;
  /// Makes it the newest.
  void touch(std::string_view key) const;
};

}  // namespace hatviz

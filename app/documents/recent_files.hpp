// The files that the window has opened. Each entry is a file of its own, so windows never have to merge them,
// and damage loses one entry.
#pragma once

#include <functional>
#include <vector>

#include "app/core/example.hpp"

namespace hatviz {

struct RecentFile {
  fs::path path;  ///< absolute
  const Example* example;
  bool is_part = false;  ///< of a view, as a palette or an array is, so it opens only in that example
};

class RecentFolder {
 public:
  static constexpr size_t kMostFiles = 24;

  /// With an empty path, nothing is kept.
  explicit RecentFolder(fs::path folder) : folder_(std::move(folder)) {}

  /// Newest first, less any entry that is damaged.
  std::vector<RecentFile> list() const;
  /// Makes it the newest, and drops the oldest beyond the limit. Throws InputError.
  void add(const RecentFile& file) const;
  void forget_if(const std::function<bool(const RecentFile&)>& is_unwanted) const;

 private:
  fs::path folder_;
};

}  // namespace hatviz

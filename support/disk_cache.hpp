// Compiled programs, kept between runs. A cache that is missing, damaged or unwritable only costs time.
#pragma once

#include <optional>
#include <string>

#include "support/files.hpp"

namespace hatviz {

class CacheEntry {
 public:
  /// `key` is everything that the contents depend on.
  CacheEntry(std::string_view shelf, std::string_view name, std::string_view key);

  std::optional<std::string> load() const;
  /// Also removes the shelf's least recently used entries beyond 256 MiB.
  void store(std::string_view contents) const;

 private:
  fs::path path_;
};

}  // namespace hatviz

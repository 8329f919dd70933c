#include "support/disk_cache.hpp"

#include <fmt/core.h>

#include <map>

#include "support/error.hpp"

namespace hatviz {
namespace {

constexpr size_t kShelfBytes = 256 << 20;

std::string cache_digest(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>{}(bytes));
}

void trim_shelf(const fs::path& shelf) {
  std::error_code error;
  std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> newest_first;
  for (const fs::directory_entry& entry : fs::directory_iterator(shelf, error)) {
    if (entry.path().extension() == ".bin") newest_first.emplace(entry.last_write_time(error), entry);
  }
  uintmax_t total = 0;
  for (const auto& [time, entry] : newest_first) {
    const uintmax_t bytes = entry.file_size(error);
    total += error ? 0 : bytes;
    if (total > kShelfBytes) fs::remove(entry, error);
  }
}

}  // namespace

CacheEntry::CacheEntry(std::string_view shelf, std::string_view name, std::string_view key)
    : path_(cache_folder().empty()
                ? fs::path()
                : cache_folder() / shelf / fmt::format("{}-{}.bin", name, cache_digest(key))) {}

// A file is the digest of the contents, and then those: drivers crash on damaged programs.
std::optional<std::string> CacheEntry::load() const {
  try {
    const std::string file = read_file(path_, kShelfBytes);
    std::string contents = file.substr(std::min(cache_digest("").size(), file.size()));
    if (contents.empty() || !file.starts_with(cache_digest(contents))) return std::nullopt;
    std::error_code error;
    fs::last_write_time(path_, fs::file_time_type::clock::now(), error);
    return contents;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void CacheEntry::store(std::string_view contents) const {
  if (path_.empty() || contents.empty()) return;
  try {
    make_folder(path_.parent_path());
    write_file(path_, cache_digest(contents).append(contents));
    trim_shelf(path_.parent_path());
  } catch (const InputError&) {
    return;  // it will be compiled again next time
  }
}

}  // namespace hatviz

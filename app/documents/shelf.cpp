#include "app/documents/shelf.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"

namespace hatviz {

std::vector<fs::path> newest_files(const fs::path& folder, std::string_view extension) {
  std::error_code error;
  std::vector<std::pair<fs::file_time_type, fs::path>> dated;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    std::error_code ignored;
    if (to_lower(entry->path().extension().string()) == extension && entry->is_regular_file(ignored))
      dated.emplace_back(entry->last_write_time(ignored), entry->path());
  }
  std::sort(dated.rbegin(), dated.rend());
  std::vector<fs::path> files;
  files.reserve(dated.size());
  for (auto& [time, path] : dated) files.push_back(std::move(path));
  return files;
}

fs::path Shelf::path_of(std::string_view key) const {
  if (folder.empty()) return {};
  return folder / fmt::format("{:016x}{}", std::hash<std::string_view>{}(key), extension);
}

void Shelf::put(std::string_view key, std::string_view contents) const {
  if (folder.empty()) return;
  std::error_code error;
  make_folder(folder);
  fs::permissions(folder, fs::perms::owner_all, error);
  write_file(path_of(key), contents);
  touch(key);  // the file system's own clock is too coarse to order two files that are written in a row
  const std::vector<fs::path> files = newest_files(folder, extension);
  for (size_t i = most_files; i < files.size(); ++i) fs::remove(files[i], error);
}

void Shelf::touch(std::string_view key) const {
  std::error_code error;
  fs::last_write_time(path_of(key), fs::file_time_type::clock::now(), error);
}

}  // namespace hatviz

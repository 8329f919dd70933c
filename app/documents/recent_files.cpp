#include "app/documents/recent_files.hpp"

#include "app/core/catalogue.hpp"
#include "app/core/json.hpp"
#include "app/documents/shelf.hpp"

namespace hatviz {
namespace {

Shelf recent_shelf(const fs::path& folder) {
  return {folder, ".json", RecentFolder::kMostFiles};
}

std::optional<RecentFile> read_recent(const fs::path& entry) {
  constexpr size_t kLargestEntryBytes = 1 << 16;
  try {
    const Json object = parse_json_object(read_start(entry, kLargestEntryBytes));
    RecentFile file{bytes_of(object.at("path").get<std::string>()),
                    find_example(object.at("example").get<std::string>()), object.value("is_part", false)};
    if (file.example == nullptr || !file.path.is_absolute()) return std::nullopt;
    return file;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<RecentFile> RecentFolder::list() const {
  std::vector<RecentFile> files;
  for (const fs::path& entry : newest_files(folder_, ".json")) {
    if (auto file = read_recent(entry)) files.push_back(std::move(*file));
  }
  return files;
}

void RecentFolder::add(const RecentFile& file) const {
  const Json object{{"path", json_of_bytes(file.path.string())},
                    {"example", file.example->name},
                    {"is_part", file.is_part}};
  recent_shelf(folder_).put(file.path.string(), print_json(object));
}

void RecentFolder::forget_if(const std::function<bool(const RecentFile&)>& is_unwanted) const {
  std::error_code error;
  for (const fs::path& entry : newest_files(folder_, ".json")) {
    if (const auto file = read_recent(entry); file && is_unwanted(*file)) fs::remove(entry, error);
  }
}

}  // namespace hatviz

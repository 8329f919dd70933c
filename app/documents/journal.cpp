#include "app/documents/journal.hpp"

#include <fmt/core.h>

#include "app/core/json.hpp"
#include "support/error.hpp"

namespace hatviz {
namespace {

constexpr int kJournalVersion = 1;
constexpr const char* kJournalFile = "work.json";
constexpr size_t kLargestJournalBytes = 256 << 20;

/// Throws InputError or Json::exception.
UnsavedWork read_journal(const fs::path& file) {
  const Json object = Json::parse(read_file(file, kLargestJournalBytes));
  if (object.at("version") != kJournalVersion) throw InputError("it is from a newer hatviz");
  const auto text = [](const Json& entry, const char* key) { return bytes_of(entry.at(key)); };
  UnsavedWork work{text(object, "view")};
  for (const Json& draft : object.at("drafts"))
    work.drafts[text(draft, "name")] = {text(draft, "base"), text(draft, "text")};
  for (const Json& video : object.at("videos")) {
    std::error_code error;
    if (fs::is_regular_file(text(video, "draft"), error))
      work.videos.push_back({text(video, "draft"), text(video, "name")});
  }
  for (const Json& entry : object.value("exports", Json::array())) {
    work.exports.push_back(
        {{}, text(entry, "folder"), text(entry, "output"), entry.at("has_frames").get<bool>()});
    for (const Json& argument : entry.at("arguments"))
      work.exports.back().arguments.push_back(bytes_of(argument));
  }
  return work;
}

}  // namespace

Journal::Journal(const fs::path& parent) : folder_(parent / hidden_name_in("").string().substr(1)) {}

std::vector<std::pair<Journal, UnsavedWork>> Journal::find_abandoned(const fs::path& parent,
                                                                     std::vector<std::string>& problems) {
  std::vector<std::pair<Journal, UnsavedWork>> found;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, error)) {
    const fs::path file = entry.path() / kJournalFile;
    if (!fs::exists(file, error)) continue;  // its window may be about to lock it
    Journal journal(entry.path(), lock_folder(entry.path(), Sharing::exclusive));
    try {
      if (!journal.lock_.valid()) continue;
      UnsavedWork work = read_journal(file);
      work.empty() ? journal.write({}) : void(found.emplace_back(std::move(journal), std::move(work)));
    } catch (const std::exception& problem) {
      problems.push_back(
          fmt::format("the unsaved work in '{}' cannot be read: {}", file.string(), problem.what()));
    }
  }
  return found;
}

void Journal::write(const UnsavedWork& work) {
  if (work.empty()) {
    std::error_code error;
    if (lock_.valid()) fs::remove_all(folder_, error);
    lock_ = FileDescriptor();
    return;
  }
  if (!lock_.valid()) {
    make_folder(folder_);
    lock_ = lock_folder(folder_, Sharing::exclusive);
  }
  Json object{{"version", kJournalVersion},
              {"view", json_of_bytes(work.view)},
              {"drafts", Json::array()},
              {"videos", Json::array()}};
  for (const auto& [name, draft] : work.drafts)
    object["drafts"].push_back({{"name", json_of_bytes(name)},
                                {"base", json_of_bytes(draft.base)},
                                {"text", json_of_bytes(draft.text)}});
  for (const UnfinishedVideo& video : work.videos)
    object["videos"].push_back({{"draft", json_of_bytes(video.draft)}, {"name", json_of_bytes(video.name)}});
  for (const UnfinishedExport& job : work.exports) {
    Json entry{{"arguments", Json::array()},
               {"folder", json_of_bytes(job.folder)},
               {"output", json_of_bytes(job.output)},
               {"has_frames", job.has_frames}};
    for (const std::string& argument : job.arguments) entry["arguments"].push_back(json_of_bytes(argument));
    object["exports"].push_back(entry);
  }
  write_file(folder_ / kJournalFile, print_json(object));
}

}  // namespace hatviz

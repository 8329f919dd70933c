#include "app/documents/settings.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>
#include "app/core/catalogue.hpp"

#include "app/core/json.hpp"
#include "app/documents/saved_view.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

constexpr int kVersion = 1;
constexpr size_t kLargestStateBytes = 4 << 20;

/// Throws InputError or Json::exception.
Settings from_json(const Json& object) {
  Settings settings;
  if (const Json* size = find_member(object, "window_size")) {
    settings.window_size = parse_resolution(size->get<std::string>(), "'window_size'");
    if (!fits_whole(*settings.window_size)) throw InputError("'window_size' is too large");
  }
  const auto read = [&](std::string_view key, auto& field) {
    if (const Json* member = find_member(object, key)) member->get_to(field);
  };
  read("maximised", settings.maximised);
  read("show_panels", settings.show_panels);
  read("show_preview", settings.show_preview);
  read("example", settings.example);
  const Json layout = object.value("layout", Json::object());
  for (auto member = layout.begin(); member != layout.end(); ++member) {
    if (const auto number = parse_real(scalar_text(*member, member.key())))
      settings.layout[member.key()] = *number;
  }
  const Json* all_params = find_member(object, "params");
  for (const Example* example : examples()) {
    const Json* params = all_params != nullptr ? find_member(*all_params, example->name) : nullptr;
    if (params != nullptr) settings.params.emplace(example->name, params_from_json(*example, *params));
  }
  return settings;
}

std::string to_text(const Settings& settings) {
  Json object{{"version", kVersion}};
  if (const auto size = settings.window_size)
    object["window_size"] = fmt::format("{}x{}", size->width, size->height);
  object["maximised"] = settings.maximised;
  object["show_panels"] = settings.show_panels;
  object["show_preview"] = settings.show_preview;
  object["example"] = settings.example;
  if (!settings.layout.empty()) object["layout"] = settings.layout;
  for (const auto& [name, params] : settings.params) object["params"][name] = to_json(params);
  return print_json(object);
}

FileDescriptor open_locked(const fs::path& path, int open_flags, int lock_flags) {
  FileDescriptor file(open(path.c_str(), open_flags | O_CLOEXEC, 0600));
  return file.valid() && flock(file.get(), lock_flags) == 0 ? std::move(file) : FileDescriptor();
}

}  // namespace

SettingsFile::SettingsFile(const fs::path& folder) : folder_(folder), path_(folder / "state.json") {
  may_write_ = !folder.empty();
  if (!may_write_) return;
  std::error_code error;
  fs::create_directories(folder / "running", error);
  // Windows that start together must not mistake each other's marker, made but not yet locked, for a crash.
  const FileDescriptor turn = open_locked(folder / "lock", O_CREAT | O_RDWR, LOCK_EX);
  restore(begin_run());
}

bool SettingsFile::begin_run() {
  std::error_code error;
  bool crashed = false;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_ / "running", error)) {
    const FileDescriptor abandoned = open_locked(entry, O_RDWR, LOCK_EX | LOCK_NB);
    if (abandoned.valid() && fs::remove(entry, error)) crashed = true;
  }
  std::string name = (folder_ / "running" / "XXXXXX").string();
  marker_lock_ = FileDescriptor(mkostemp(name.data(), O_CLOEXEC));
  if (marker_lock_.valid()) {
    marker_ = name;
    flock(marker_lock_.get(), LOCK_EX);
  }
  return crashed;
}

void SettingsFile::restore(bool crashed) {
  std::error_code error;
  if (!fs::exists(path_, error)) return;
  try {
    const Json object = parse_json_object(read_file(path_, kLargestStateBytes));
    const Json* version = find_member(object, "version");
    if (version == nullptr || !version->is_number_integer() || *version < 1)
      throw InputError("it has no version");
    if (*version > kVersion) {
      may_write_ = false;
      notes_.push_back(
          fmt::format("{} is from a newer hatviz, so it is neither used nor changed", path_.string()));
    } else if (crashed) {
      set_aside("crashed", "The last run did not end cleanly, so its state was not restored");
    } else {
      restored_ = from_json(object);
    }
  } catch (const std::exception& problem) {
    set_aside("damaged", fmt::format("The saved state is damaged ({})", problem.what()));
  }
}

void SettingsFile::set_aside(std::string_view suffix, std::string_view why) {
  std::error_code error;
  fs::path aside = folder_ / fmt::format("state.{}.json", suffix);
  for (int n = 2; fs::exists(aside, error); ++n) aside = folder_ / fmt::format("state.{}-{}.json", suffix, n);
  fs::rename(path_, aside, error);
  may_write_ = !error;
  notes_.push_back(error ? fmt::format("{}. It could not be moved, and stays as it is", why)
                         : fmt::format("{}. It is kept as {}", why, aside.string()));
}

void SettingsFile::save(const Settings& settings) {
  if (!may_write_) return;
  try {
    write_file(path_, to_text(settings));
  } catch (const InputError& problem) {
    may_write_ = false;
    notes_.push_back(fmt::format("The state will not be remembered: {}", problem.what()));
  }
}

void SettingsFile::end_run() noexcept {
  if (marker_lock_.valid()) unlink(marker_.c_str());
  marker_lock_ = FileDescriptor();
}

}  // namespace hatviz

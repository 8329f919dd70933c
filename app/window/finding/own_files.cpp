#include "app/window/finding/own_files.hpp"

#include <algorithm>

#include "app/core/capabilities/photo_input.hpp"
#include "app/core/catalogue.hpp"
#include "app/documents/preset.hpp"
#include "app/window/screenshots.hpp"
#include "support/error.hpp"
#include "support/media/photos.hpp"

namespace hatviz::finding {
namespace {

/// Reads only its example and its title. Opening it as a view would read the files that it names.
std::optional<OwnFiles::Listed> peek_at_preset(const fs::path& path) {
  constexpr size_t kLargestPresetBytes = 4 << 20;
  try {
    if (view_file_of(path) != ViewFile::preset) return std::nullopt;
    const Json preset = preset_to_json(read_file(path, kLargestPresetBytes));
    const auto text_of = [&](std::string_view key, const std::string& otherwise) {
      const Json* member = find_member(preset, key);
      return member != nullptr ? scalar_text(*member, key) : otherwise;
    };
    const Example* example = find_example(text_of("example", ""));
    if (example == nullptr) return std::nullopt;
    return OwnFiles::Listed{{path, example}, text_of("title", path.stem().string()), path};
  } catch (const std::exception&) {
    return std::nullopt;  // opening it says what is wrong
  }
}

OwnFiles::Lists read_own_files(const RecentFolder& recent) {
  constexpr size_t kMostPresets = 200;
  OwnFiles::Lists lists;
  std::error_code error;
  for (const RecentFile& file : recent.list()) {
    if (!fs::exists(file.path, error)) continue;  // its drive may come back
    const std::vector<fs::path> photos = file.example->capability<PhotoInput>() != nullptr
                                             ? list_photos({&file.path, 1})
                                             : std::vector<fs::path>();
    lists.recent.push_back(
        {file, file.path.filename().string(), photos.empty() ? file.path : photos.front()});
  }
  for (const fs::path& path : newest_files(output_folder(), ".toml")) {
    if (lists.presets.size() == kMostPresets) break;
    if (auto preset = peek_at_preset(path)) lists.presets.push_back(std::move(*preset));
  }
  return lists;
}

}  // namespace

OwnFiles::OwnFiles(const fs::path& config, BackgroundWriter& writer, std::function<void()> wake)
    : recent_(config.empty() ? config : config / "recent"),
      thumbnails_(config.empty() ? config : config / "thumbnails"),
      writer_(writer),
      wake_(std::move(wake)) {}

void OwnFiles::reload() {
  is_wanted_ = true;
  reading_.start([recent = recent_] { return read_own_files(recent); }, wake_);
}

bool OwnFiles::take_news() {
  if (has_changed_->exchange(false) && is_wanted_) reload();
  std::optional<Lists> read = reading_.take();
  if (read) lists_ = std::move(*read);
  return read.has_value();
}

void OwnFiles::write(std::function<void()> change) {
  writer_.add([change = std::move(change), has_changed = has_changed_, wake = wake_] {
    try {
      change();
    } catch (const InputError&) {
      return;  // the state is kept in the same place, and says once that it cannot be written
    }
    *has_changed = true;
    wake();
  });
}

void OwnFiles::remember(const RecentFile& file) {
  write([recent = recent_, file] { recent.add(file); });
}

void OwnFiles::forget(const fs::path& path) {
  write([recent = recent_, store = thumbnails_, path] {
    recent.forget_if([&](const RecentFile& file) { return file.path == path; });
    store.remove(ThumbnailStore::key_of(path));
  });
}

void OwnFiles::forget_photos(std::vector<fs::path> inputs) {
  write([recent = recent_, inputs = std::move(inputs)] {
    recent.forget_if([&](const RecentFile& file) {
      return file.example->capability<PhotoInput>() != nullptr &&
             std::ranges::any_of(inputs, [&](const fs::path& input) {
               return same_file(file.path, input) || same_file(file.path.parent_path(), input) ||
                      same_file(file.path, input.parent_path());
             });
    });
  });
}

void OwnFiles::keep_thumbnail(std::string key, Image picture) {
  write([store = thumbnails_, key = std::move(key), picture = std::move(picture)] {
    store.keep(key, picture);
  });
}

void OwnFiles::remove_thumbnail(std::string key) {
  write([store = thumbnails_, key = std::move(key)] { store.remove(key); });
}

}  // namespace hatviz::finding

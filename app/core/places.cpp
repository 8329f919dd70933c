#include "app/core/places.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/core/json.hpp"
#include "embedded/example_assets.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

/// As in tools/thumbnails.py.
std::string thumbnail_stem(std::string_view title) {
  std::string words = to_lower(title);
  std::ranges::replace_if(
      words, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, ' ');
  return join(split(words, ' '), "-");
}

class PlacesFile {
 public:
  PlacesFile(std::string_view example, std::string_view text) : entries_(Json::parse(text)) {
    for (const Json& entry : entries_) {
      Place place{entry.at("title").get_ref<const std::string&>(), {}};
      for (const auto& [name, value] : entry.at("parameters").get_ref<const Json::object_t&>())
        place.values.emplace_back(name, value.get<std::string>());
      const std::string thumbnail = fmt::format("{}/thumbnails/{}.jpg", example, thumbnail_stem(place.title));
      if (has_example_asset(thumbnail)) place.thumbnail = example_asset(thumbnail);
      places_.push_back(std::move(place));
    }
  }
  PlacesFile(const PlacesFile&) = delete;
  PlacesFile& operator=(const PlacesFile&) = delete;

  std::span<const Place> places() const { return places_; }

 private:
  const Json entries_;  ///< owns the titles and names that the places point to
  std::vector<Place> places_;
};

}  // namespace

std::string_view example_asset(std::string_view path) {
  return embedded::example_assets().at(path);
}

bool has_example_asset(std::string_view path) {
  return embedded::example_assets().contains(path);
}

std::span<const Place> places_of(std::string_view example) {
  static const auto files = [] {
    std::map<std::string_view, PlacesFile> parsed;
    for (const auto& [path, text] : embedded::example_assets()) {
      const std::string_view folder = path.substr(0, path.find('/'));
      if (path.substr(folder.size()) == "/places.json") parsed.try_emplace(folder, folder, text);
    }
    return parsed;
  }();
  const auto file = files.find(example);
  return file == files.end() ? std::span<const Place>() : file->second.places();
}

}  // namespace hatviz

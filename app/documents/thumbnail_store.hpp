// Small pictures of files and bookmarks: read from a picture or a video, or kept from when a view was on
// show. Nothing here renders a view, so no file's code runs. Any thread may use it.
#pragma once

#include <optional>

#include "app/documents/bookmarks.hpp"
#include "app/documents/shelf.hpp"

namespace hatviz {

/// No thumbnail is larger.
constexpr Size kThumbnailBounds{352, 264};

/// The picture within those bounds. The time does not depend on its size.
Image shrink_to_thumbnail(const Image& picture);

class ThumbnailStore {
 public:
  static constexpr size_t kMostKept = 500;

  /// With an empty path, nothing is kept.
  explicit ThumbnailStore(fs::path folder) : shelf_{std::move(folder), ".jpg", kMostKept} {}

  static std::string key_of(const Bookmark& bookmark) { return bookmark.text; }
  static std::string key_of(const fs::path& file);

  bool has(std::string_view key) const;
  /// Nothing if it is missing or damaged.
  std::optional<Image> load(std::string_view key) const;
  /// Of a picture or a video, its own; of anything else, the one that is kept. Nothing if there is none, or
  /// if decoding would take too much memory.
  std::optional<Image> of_file(const fs::path& file) const;
  /// Shrinks it, and drops those least recently seen beyond the limit. Throws InputError.
  void keep(std::string_view key, const Image& picture) const;
  void remove(std::string_view key) const;

 private:
  Shelf shelf_;
};

}  // namespace hatviz

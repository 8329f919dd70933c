// What the gallery shows, in sections. The palette finds the same things by name. A new section is one more
// function in sections.cpp.
#pragma once

#include "app/window/extension.hpp"
#include "app/window/finding/card_grid.hpp"
#include "app/window/finding/own_files.hpp"

namespace hatviz::finding {

struct GalleryItem {
  CardFace face;
  const Example* example;
  std::function<void()> open;
  std::function<void()> remove{};
};

struct GallerySection {
  std::string title;
  std::string_view kind;  ///< of one item: "Bookmark"
  int detail_lines = 1;
  std::vector<GalleryItem> items{};
  std::string note{};  ///< says how to fill it while it is empty; without one, an empty section is left out
};

/// The items' functions refer to all of these.
struct SectionSources {
  const WindowParts& parts;
  OwnFiles& files;
  const fs::path& shown_file;
  std::function<void(const RecentFile&)> open_file;
};

std::vector<GallerySection> gallery_sections(const SectionSources& sources);

}  // namespace hatviz::finding

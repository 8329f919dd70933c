#include "app/window/finding/sections.hpp"

#include <fmt/core.h>

#include <cctype>

#include "app/core/catalogue.hpp"
#include "app/window/bookmark_list.hpp"
#include "app/window/finding/visit_log.hpp"
#include "app/window/inspect/lessons.hpp"

namespace hatviz::finding {
namespace {

std::string_view cover_of(const Example& example) {
  return example.places.empty() ? std::string_view() : example.places.front().thumbnail;
}

std::string capitalised(std::string_view text) {
  std::string result(text);
  result[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(result[0])));
  return result;
}

GallerySection example_section(Session& session) {
  GallerySection section{"Examples", "Example", 2};
  for (const Example* example : examples()) {
    section.items.push_back({{.mark = fmt::format("example card: {}", example->name),
                              .title = std::string(example->title),
                              .detail = capitalised(example->summary),
                              .thumbnail = {.built_in = cover_of(*example), .icon = Icon::gallery},
                              .is_current = example == &session.example()},
                             example,
                             [&session, example] { session.select(*example); }});
  }
  return section;
}

GalleryItem file_item(const SectionSources& sources, std::string_view kind, const OwnFiles::Listed& listed) {
  const RecentFile& file = listed.file;
  return {{.mark = fmt::format("{} card: {}", kind, file.path.filename().string()),
           .title = listed.title,
           .detail = std::string(file.example->title),
           .thumbnail = {.built_in = cover_of(*file.example), .file = listed.picture},
           .is_current = file.path == sources.shown_file},
          file.example,
          [open = sources.open_file, file] { open(file); }};
}

GallerySection recent_section(const SectionSources& sources) {
  GallerySection section{"Recent files", "Recent file"};
  for (const OwnFiles::Listed& listed : sources.files.lists().recent) {
    GalleryItem& item = section.items.emplace_back(file_item(sources, "recent", listed));
    item.face.detail = "In " + listed.file.path.parent_path().filename().string() + "/";
    item.face.remove_help = "Forget this file. It stays on the disk";
    item.remove = [&files = sources.files, path = listed.file.path] { files.forget(path); };
  }
  return section;
}

GallerySection preset_section(const SectionSources& sources) {
  GallerySection section{"Presets", "Preset"};
  for (const OwnFiles::Listed& listed : sources.files.lists().presets)
    section.items.push_back(file_item(sources, "preset", listed));
  return section;
}

GallerySection bookmark_section(const SectionSources& sources) {
  const WindowParts& parts = sources.parts;
  GallerySection section{"Bookmarks", "Bookmark"};
  for (const Bookmark& bookmark : parts.bookmarks.all()) {
    const SavedView& view = bookmark.view;
    const std::string key = ThumbnailStore::key_of(bookmark);
    const fs::path photo = plain_photo_in(*view.example, view.params);
    section.items.push_back(
        {{.mark = "bookmark card: " + view.title,
          .title = view.title,
          .detail = std::string(view.example->title),
          .thumbnail = {cover_of(*view.example), photo.empty() ? key : "", photo, Icon::bookmark},
          .is_current = view.params == parts.session.params(),
          .remove_help = "Remove this bookmark"},
         view.example,
         [&parts, view] { parts.session.open(*view.example, view.params, view.time); },
         [&parts, &files = sources.files, bookmark, key] {
           parts.bookmarks.remove(bookmark);
           files.remove_thumbnail(key);
         }});
  }
  if (section.items.empty())
    section.note = fmt::format("Press {} on any view to keep it here", info_of(Action::bookmark).keys_label);
  return section;
}

GallerySection lesson_section(Inspection& inspection) {
  GallerySection section{"Lessons", "Lesson", 2};
  for (const Lesson& lesson : lessons()) {
    section.items.push_back({{.mark = "lesson card: " + lesson.title,
                              .title = lesson.title,
                              .detail = lesson.summary,
                              .thumbnail = {.built_in = lesson.thumbnail, .icon = Icon::code}},
                             lesson.steps.front().example,
                             [&inspection, &lesson] { inspection.wanted_lesson = &lesson; }});
  }
  return section;
}

GalleryItem place_item(Session& session, const Example& example, const Place& place) {
  const auto params = [&example, &place] { return example.assign(Params(example.parameters), place.values); };
  return {{.mark = fmt::format("place card: {}, {}", example.name, place.title),
           .title = std::string(place.title),
           .thumbnail = {.built_in = place.thumbnail, .icon = Icon::gallery},
           .is_current = &example == &session.example() && params() == session.params()},
          &example,
          [&session, &example, params] { session.open(example, params(), 0); }};
}

/// Examples with only a few places share a section, so that its rows are full.
void add_place_sections(Session& session, std::vector<GallerySection>& sections) {
  constexpr size_t kFewestOnTheirOwn = 5;
  GallerySection shared{"More places", "Place"};
  for (const Example* example : examples()) {
    const bool shares = example->places.size() < kFewestOnTheirOwn;
    GallerySection& section =
        shares ? shared : sections.emplace_back(GallerySection{std::string(example->title), "Place", 0});
    for (const Place& place : example->places) {
      section.items.push_back(place_item(session, *example, place));
      if (shares) section.items.back().face.detail = example->title;
    }
  }
  sections.push_back(std::move(shared));
}

}  // namespace

std::vector<GallerySection> gallery_sections(const SectionSources& sources) {
  std::vector<GallerySection> sections{example_section(sources.parts.session), recent_section(sources),
                                       bookmark_section(sources), preset_section(sources),
                                       lesson_section(sources.parts.inspection)};
  add_place_sections(sources.parts.session, sections);
  std::erase_if(sections,
                [](const GallerySection& section) { return section.items.empty() && section.note.empty(); });
  return sections;
}

}  // namespace hatviz::finding

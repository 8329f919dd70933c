// The list of the example's places and the user's bookmarks.
#include "app/window/panels/panels.hpp"

namespace hatviz::panels {
namespace {

/// Returns the bookmark whose cross was clicked.
std::optional<Bookmark> list_own(Gui& gui, Session& session, const std::vector<Bookmark>& own) {
  std::optional<Bookmark> unwanted;
  for (const Bookmark& bookmark : own) {
    const SavedView& view = bookmark.view;
    if (view.example != &session.example()) continue;
    const WithId id(bookmark.path.string());
    const float side = ImGui::GetFrameHeight();
    if (list_row(gui, "bookmark: " + view.title,
                 {.text = view.title,
                  .selected = view.params == session.params(),
                  .width = ImGui::GetContentRegionAvail().x - side})) {
      session.open(*view.example, view.params, view.time);
    }
    gui.tooltip(view.title);
    ImGui::SameLine(0, 0);
    if (icon_button(gui, "remove: " + view.title, Icon::close, {side, side})) unwanted = bookmark;
    gui.tooltip("Remove this bookmark");
  }
  return unwanted;
}

}  // namespace

void bookmarks(Gui& gui, Session& session, BookmarkList& own, bool lists_places) {
  const Example& example = session.example();
  const auto params_of = [&](const Place& place) {
    return example.assign(Params(example.parameters), place.values);
  };
  std::string here = "Places and bookmarks";
  for (const Place& place : example.places) {
    if (lists_places && params_of(place) == session.params()) here = place.title;
  }
  for (const Bookmark& bookmark : own.all()) {
    if (bookmark.view.params == session.params()) here = bookmark.view.title;
  }
  const DropDown list(gui, "bookmarks", here, ImGui::GetContentRegionAvail().x, "Places and your bookmarks");
  if (!list) return;
  if (ImGui::IsWindowAppearing()) own.reload();  // another window may have added some
  const auto entry =
      text_field(gui, "bookmark name", "", ImGui::GetContentRegionAvail().x, "Save this view as…");
  if (entry && entry->by_enter) own.add(session, entry->text);
  if (const auto unwanted = list_own(gui, session, own.all())) own.remove(*unwanted);
  if (!lists_places) return;
  ImGui::Separator();
  for (const Place& place : example.places) {
    if (list_row(gui, place.title, {place.title, place.title == here})) session.change(params_of(place));
    if (width_of(place.title) > ImGui::GetItemRectSize().x - gui.px(14)) gui.tooltip(place.title);
  }
}

}  // namespace hatviz::panels

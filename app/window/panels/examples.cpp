// The example picker, and the example's bookmarks.
#include "app/window/panels/panels.hpp"

namespace hatviz::panels {
namespace {

/// Returns the bookmark whose cross was clicked.
std::optional<Bookmark> list_own(Workspace& workspace) {
  Gui& gui = workspace.gui;
  std::optional<Bookmark> unwanted;
  for (const Bookmark& bookmark : workspace.bookmarks()) {
    const SavedView& view = bookmark.view;
    if (view.example != &workspace.session.example()) continue;
    const WithId id(bookmark.path.string());
    const float side = ImGui::GetFrameHeight();
    if (list_row(gui, "bookmark: " + view.title,
                 {.text = view.title,
                  .selected = view.params == workspace.session.params(),
                  .width = ImGui::GetContentRegionAvail().x - side})) {
      workspace.session.open(*view.example, view.params, view.time);
    }
    ImGui::SameLine(0, 0);
    if (icon_button(gui, "remove: " + view.title, Icon::close, {side, side})) unwanted = bookmark;
    gui.tooltip("Remove this bookmark");
  }
  return unwanted;
}

}  // namespace

void example_picker(Workspace& workspace) {
  Gui& gui = workspace.gui;
  const ExampleInfo& current = workspace.session.example();
  caption(gui, "Example");
  if (const DropDown list{gui, "example", current.title, ImGui::GetContentRegionAvail().x}) {
    for (const ExampleInfo* example : examples()) {
      if (list_row(gui, example->name, {example->title, example == &current}))
        workspace.session.select(*example);
      gui.tooltip(as_sentence(std::string(example->summary)));
    }
  }
}

void bookmarks(Workspace& workspace) {
  Gui& gui = workspace.gui;
  Session& session = workspace.session;
  const ExampleInfo& example = session.example();
  const auto params_of = [&](const Place& place) {
    return example.assign(Params(example.parameters), place.values);
  };
  std::string here = "Go to…";
  for (const Place& place : example.places) {
    if (!example.has_workbench() && params_of(place) == session.params()) here = place.title;
  }
  for (const Bookmark& bookmark : workspace.bookmarks()) {
    if (bookmark.view.params == session.params()) here = bookmark.view.title;
  }
  caption(gui, "Bookmarks");
  const DropDown list(gui, "bookmarks", here, ImGui::GetContentRegionAvail().x);
  if (!list) return;
  if (ImGui::IsWindowAppearing()) workspace.reload_bookmarks();  // another window may have added some
  const auto entry =
      text_field(gui, "bookmark name", "", ImGui::GetContentRegionAvail().x, "Save this view as…");
  if (entry && entry->by_enter) workspace.add_bookmark(entry->text);
  if (const auto unwanted = list_own(workspace)) workspace.remove_bookmark(*unwanted);
  if (example.has_workbench()) return;  // its places are the gallery
  ImGui::Separator();
  for (const Place& place : example.places) {
    if (list_row(gui, place.title, {place.title, place.title == here})) session.change(params_of(place));
  }
}

}  // namespace hatviz::panels

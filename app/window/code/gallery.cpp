// The example's places as thumbnails.
#include "app/window/code/panels.hpp"
#include "app/window/finding/thumbnails.hpp"
#include "support/media/read_picture.hpp"

namespace hatviz::panels {

const gl::Texture& Gallery::thumbnail_of(const Place& place) {
  auto found = thumbnails_.find(&place);
  if (found == thumbnails_.end())
    found = thumbnails_.emplace(&place, finding::thumbnail_texture(decode_picture(place.thumbnail))).first;
  return found->second;
}

void Gallery::draw(Gui& gui, Session& session) {
  constexpr int kColumns = 3;
  const Example& example = session.example();
  ImGui::Spacing();
  if (!section(gui, "Gallery")) return;
  const float gap = gui.px(5);
  const float width = std::floor((ImGui::GetContentRegionAvail().x - (kColumns - 1) * gap) / kColumns);
  const ImVec2 size{width, std::round(width * 9 / 16)};
  int count = 0;
  for (const Place& place : example.places) {
    if (place.thumbnail.empty()) continue;
    if (count++ % kColumns != 0) ImGui::SameLine(0, gap);
    const auto& [parameter, name] = place.values.front();
    const WithId id(name);
    if (ImGui::InvisibleButton("place", size)) session.change(example.assign(session.params(), place.values));
    gui.mark("gallery: " + name);
    gui.tooltip(place.title, "hatviz " + std::string(example.name) + " " + name);
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    const bool is_open = session.params().get<std::string>(parameter) == name;
    draw.AddImageRounded(
        texture_id(thumbnail_of(place)), ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), {0, 0}, {1, 1},
        is_open || ImGui::IsItemHovered() ? IM_COL32_WHITE : IM_COL32(215, 215, 215, 255), gui.px(5));
    if (is_open)
      draw.AddRect(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), theme::kAccent, gui.px(5), 0, gui.px(2));
  }
}

}  // namespace hatviz::panels

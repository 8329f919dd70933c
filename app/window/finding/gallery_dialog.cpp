#include "app/window/finding/gallery_dialog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "app/window/finding/dialog_parts.hpp"
#include "app/window/finding/fuzzy.hpp"
#include "support/text.hpp"

namespace hatviz::finding {

void GalleryDialog::show(std::vector<GallerySection> sections) {
  is_open_ = true;
  sections_ = std::move(sections);
  field_.clear();
  filter();
  const auto current =
      std::ranges::find_if(cards_, [](const GalleryItem* item) { return item->face.is_current; });
  grid_.restart(static_cast<size_t>(current - cards_.begin()));
}

void GalleryDialog::update(std::vector<GallerySection> sections) {
  const std::string mark = selected() != nullptr ? selected()->face.mark : "";
  sections_ = std::move(sections);
  const std::optional<size_t> best = filter();
  const auto same =
      std::ranges::find_if(cards_, [&](const GalleryItem* item) { return item->face.mark == mark; });
  if (same != cards_.end()) grid_.select(static_cast<size_t>(same - cards_.begin()));
  if (mark.empty()) grid_.select(best);
}

const GalleryItem* GalleryDialog::selected() const {
  return grid_.selected().value_or(cards_.size()) < cards_.size() ? cards_[*grid_.selected()] : nullptr;
}

std::optional<size_t> GalleryDialog::filter() {
  const std::string query(trim(field_.text()));
  groups_.clear();
  cards_.clear();
  std::optional<size_t> best;
  int best_score = 0;
  for (const GallerySection& section : sections_) {
    CardGroup group{section.title, 0, section.detail_lines, section.note};
    for (const GalleryItem& item : section.items) {
      const auto match = fuzzy_match(query, item.face.title,
                                     fmt::format("{} {} {} {} {}", section.title, section.kind,
                                                 item.example->name, item.example->title, item.face.detail));
      if (!match) continue;
      // An example's word on the command line means its own card, which comes before its places.
      const int score = query == item.example->name ? INT_MAX : match->score;
      if (!best || score > best_score) std::tie(best, best_score) = std::pair(cards_.size(), score);
      cards_.push_back(&item);
      ++group.count;
    }
    if (group.count > 0 || query.empty()) groups_.push_back(group);
  }
  return best;
}

void GalleryDialog::draw_index(Gui& gui, ImVec2 size) {
  ImGui::BeginChild("index", size);
  for (size_t i = 0; i < groups_.size(); ++i) {
    const CardGroup& group = groups_[i];
    const WithId id(std::to_string(i));
    if (ImGui::InvisibleButton("section", {ImGui::GetContentRegionAvail().x, gui.px(28)}))
      grid_.scroll_to_group(i);
    gui.mark(fmt::format("section: {}", group.title));
    const ImVec2 low = ImGui::GetItemRectMin();
    const ImVec2 high = ImGui::GetItemRectMax();
    const bool is_here = i == grid_.top_group();
    if (is_here || ImGui::IsItemHovered())
      ImGui::GetWindowDrawList()->AddRectFilled(low, high, is_here ? theme::kAccentWash : theme::kHover,
                                                gui.px(5));
    const std::string count = std::to_string(group.count);
    const float count_width = std::round(ImGui::CalcTextSize(count.c_str()).x);
    draw_text(low + ImVec2(gui.px(9), gui.px(6)), high.x - low.x - count_width - gui.px(24), group.title,
              is_here ? theme::kAccent : theme::kText);
    draw_text({high.x - count_width - gui.px(9), low.y + gui.px(6)}, FLT_MAX, count, theme::kDim);
  }
  ImGui::EndChild();
  ImGui::SameLine(0, gui.px(14));
}

std::function<void()> GalleryDialog::draw(Gui& gui, Thumbnails& thumbnails, int key) {
  const float width = std::min(gui.px(1380), ImGui::GetIO().DisplaySize.x - gui.px(32));
  const Dialog dialog(gui, "Gallery", width, is_open_);
  if (!dialog) return nullptr;
  const bool is_for_grid = grid_.takes(key, field_);
  if (field_.draw(gui, "gallery filter", "Type to filter examples, places, bookmarks and files", is_for_grid))
    grid_.restart(filter());
  ImGui::Dummy({0, gui.px(6)});
  const float height = list_height(gui, 900, 30);
  if (width >= gui.px(960)) draw_index(gui, {gui.px(176), height});
  std::optional<CardGrid::Choice> choice = grid_.draw(
      gui, thumbnails, {ImGui::GetContentRegionAvail().x, height}, groups_,
      [this](size_t card) { return cards_[card]->face; }, is_for_grid ? key : 0);
  if (cards_.empty()) draw_over_item("Nothing has that name");
  key_legend(gui, {{"Arrows", "choose"},
                   {"Enter", "open"},
                   {"Delete", "remove a bookmark or a recent file"},
                   {"Esc", "close"}});

  if (is_enter(key) && grid_.selected()) choice = {*grid_.selected(), false};
  if (!choice || !is_open_) return nullptr;
  if (choice->removes) return cards_[choice->card]->remove;
  hide();
  ImGui::CloseCurrentPopup();
  return cards_[choice->card]->open;
}

}  // namespace hatviz::finding

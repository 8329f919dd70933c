#include "app/window/finding/card_grid.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>

#include "app/window/gui/widgets.hpp"

namespace hatviz::finding {
namespace {

constexpr float kDetailLineHeight = 16;

/// A row of cards. Heights are from the top of the grid.
struct CardRow {
  size_t group;
  size_t first;
  size_t count;
  float top;  ///< of its heading, if it is the first of a group with a title
  float cards_top;
  float bottom;
};

struct GridLayout {
  float margin;  ///< leaves room for the ring round a card
  float gap;
  ImVec2 picture;
  std::vector<CardRow> rows{};

  size_t row_of(size_t card) const {
    const auto row =
        std::ranges::find_if(rows, [card](const CardRow& each) { return card < each.first + each.count; });
    return static_cast<size_t>(row - rows.begin());
  }
  size_t card_count() const { return rows.empty() ? 0 : rows.back().first + rows.back().count; }
};

GridLayout lay_out(const Gui& gui, float width, float least_card_width, std::span<const CardGroup> groups) {
  const float margin = gui.px(4);
  const float gap = gui.px(14);
  const float room = width - 2 * margin + gap;
  const float columns = std::max(1.0F, std::floor(room / (gui.px(least_card_width) + gap)));
  const float card_width = std::max(1.0F, std::floor(room / columns - gap));
  GridLayout layout{margin, gap, {card_width, std::ceil(card_width * 9 / 16)}};
  float y = margin;
  size_t first = 0;
  for (size_t group = 0; group < groups.size(); ++group) {
    const CardGroup& cards = groups[group];
    const float height =
        layout.picture.y + gui.px(26) + static_cast<float>(cards.detail_lines) * gui.px(kDetailLineHeight);
    // A group with no cards still has a row, for its heading.
    for (size_t done = 0; done < std::max<size_t>(cards.count, 1); done += static_cast<size_t>(columns)) {
      const size_t count = std::min(cards.count - done, static_cast<size_t>(columns));
      const float cards_top = y + (done == 0 && !cards.title.empty() ? gui.px(28) : 0);
      layout.rows.push_back({group, first + done, count, y, cards_top, cards_top + (count > 0 ? height : 0)});
      y = layout.rows.back().bottom + gui.px(count > 0 ? 10 : 0);
    }
    y += gui.px(8);
    first += cards.count;
  }
  return layout;
}

/// The card that an arrow or a page key leads to.
size_t card_after(int key, size_t card, const GridLayout& layout, float page_height) {
  if (key == GLFW_KEY_LEFT) return card - std::min<size_t>(card, 1);
  if (key == GLFW_KEY_RIGHT) return std::min(card + 1, layout.card_count() - 1);
  const bool is_down = key == GLFW_KEY_DOWN || key == GLFW_KEY_PAGE_DOWN;
  const float distance = key == GLFW_KEY_PAGE_UP || key == GLFW_KEY_PAGE_DOWN ? 0.7F * page_height : 0;
  const CardRow& from = layout.rows[layout.row_of(card)];
  const CardRow* to = &from;
  while (is_down ? to->first + to->count < layout.card_count() : to->first > 0) {
    to = &layout.rows[layout.row_of(is_down ? to->first + to->count : to->first - 1)];
    if (std::abs(to->top - from.top) > distance) break;
  }
  return to->first + std::min(card - from.first, to->count - 1);
}

void draw_group_heading(const Gui& gui, const CardGroup& group, ImVec2 position, float width) {
  float title_width = 0;
  {
    const WithFont font(gui.fonts().heading);
    draw_text(position, width, group.title, theme::kText);
    title_width = ImGui::CalcTextSize(group.title.data(), group.title.data() + group.title.size()).x;
  }
  const WithFont font(gui.fonts().small);
  const float indent = title_width + gui.px(12);
  if (width > indent)
    draw_text(position + ImVec2(indent, gui.px(2)), width - indent, group.note, theme::kDim);
}

void draw_badge(const Gui& gui, ImVec2 centre, Icon icon, ImU32 ground, ImU32 colour) {
  ImGui::GetWindowDrawList()->AddCircleFilled(centre, gui.px(10), ground);
  draw_icon(icon, centre, gui.px(11), colour);
}

/// Breaks it between words, into as many lines as the area holds.
void draw_detail(const Gui& gui, std::string_view text, Gui::Area area) {
  const WithFont font(gui.fonts().small);
  const float width = area.high.x - area.low.x;
  const float step = gui.px(kDetailLineHeight);
  while (area.low.y + 2 * step <= area.high.y && !text.empty()) {
    size_t end = text.size();
    while (end != std::string_view::npos && end > 0 &&
           ImGui::CalcTextSize(text.data(), text.data() + end).x > width)
      end = text.rfind(' ', end - 1);
    if (end == std::string_view::npos) break;
    draw_text(area.low, width, text.substr(0, end), theme::kDim);
    text.remove_prefix(std::min(end + 1, text.size()));
    area.low.y += step;
  }
  if (!text.empty()) draw_text(area.low, width, text, theme::kDim);
}

enum class CardClick { none, opens, removes };

CardClick draw_card(Gui& gui, Thumbnails& thumbnails, const CardFace& face, const Gui::Area& area,
                    ImVec2 picture_size, bool is_selected) {
  const WithId id(face.mark);
  const Gui::Area picture{area.low, area.low + picture_size};
  const ImVec2 cross{picture.high.x - gui.px(15), picture.low.y + gui.px(15)};
  CardClick click = CardClick::none;
  bool is_on_cross = false;
  // Of two items in one place, the first gets the pointer.
  if (!face.remove_help.empty()) {
    const ImVec2 half{gui.px(12), gui.px(12)};
    ImGui::SetCursorScreenPos(cross - half);
    if (ImGui::InvisibleButton("remove", half * 2)) click = CardClick::removes;
    is_on_cross = ImGui::IsItemHovered();
    gui.mark("remove " + face.mark);
    gui.tooltip(face.remove_help, "Delete");
  }
  ImGui::SetCursorScreenPos(area.low);
  if (ImGui::InvisibleButton("card", area.high - area.low)) click = CardClick::opens;
  const bool is_hovered = is_on_cross || ImGui::IsItemHovered();
  gui.mark(face.mark);
  const auto is_cut = [&](const std::string& text) {
    return ImGui::CalcTextSize(text.c_str()).x > picture_size.x;
  };
  if (!is_on_cross && (is_cut(face.title) || is_cut(face.detail))) gui.tooltip(face.title, face.detail);

  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const float rounding = gui.px(7);
  thumbnails.draw(gui, face.thumbnail, picture, rounding);
  draw.AddRect(picture.low, picture.high, theme::kLine, rounding);
  if (is_selected || is_hovered) {
    const ImVec2 out{gui.px(3), gui.px(3)};
    draw.AddRect(picture.low - out, picture.high + out, is_selected ? theme::kAccent : theme::kDim,
                 rounding + out.x, 0, gui.px(2));
    if (!face.remove_help.empty())
      draw_badge(gui, cross, Icon::close, theme::kPopup, is_on_cross ? theme::kProblem : theme::kText);
  }
  if (face.is_current)
    draw_badge(gui, picture.low + ImVec2(gui.px(15), gui.px(15)), Icon::check, theme::kAccent, theme::kPopup);
  const ImVec2 text{picture.low.x, picture.high.y + gui.px(7)};
  draw_text(text, picture_size.x, face.title, face.is_current ? theme::kAccent : theme::kText);
  draw_detail(gui, face.detail, {text + ImVec2(0, gui.px(18)), area.high});
  return click;
}

}  // namespace

void CardGrid::restart(std::optional<size_t> selected) {
  selected_ = selected;
  wanted_group_ = 0;
  shows_selection_ = true;
}

bool CardGrid::takes(int key, const SearchField& field) const {
  if (key == GLFW_KEY_LEFT) return field.is_caret_at_end() && selected_.value_or(0) > 0;
  if (key == GLFW_KEY_RIGHT || key == GLFW_KEY_DELETE) return field.is_caret_at_end();
  return key == GLFW_KEY_UP || key == GLFW_KEY_DOWN || key == GLFW_KEY_PAGE_UP || key == GLFW_KEY_PAGE_DOWN;
}

std::optional<CardGrid::Choice> CardGrid::draw(Gui& gui, Thumbnails& thumbnails, ImVec2 size,
                                               std::span<const CardGroup> groups, const FaceOf& face_of,
                                               int key) {
  // The cards keep their width whether or not there is a scroll bar.
  const float width = size.x - ImGui::GetStyle().ScrollbarSize - gui.px(4);
  const GridLayout layout = lay_out(gui, width, card_width_, groups);
  if (selected_ && *selected_ >= layout.card_count()) selected_.reset();
  std::optional<Choice> choice;
  if (key == GLFW_KEY_DELETE) {
    if (selected_ && !face_of(*selected_).remove_help.empty()) choice = {*selected_, true};
  } else if (key != 0 && layout.card_count() > 0) {
    selected_ = selected_ ? card_after(key, *selected_, layout, size.y) : 0;
    shows_selection_ = true;
  }

  ImGui::BeginChild("cards", size);
  const float scroll = ImGui::GetScrollY();
  float wanted = scroll;
  if (const auto group = std::exchange(wanted_group_, std::nullopt)) {
    const auto row = std::ranges::find(layout.rows, *group, &CardRow::group);
    wanted = row != layout.rows.end() ? row->top - layout.margin : 0;
  }
  if (std::exchange(shows_selection_, false) && selected_) {
    const CardRow& row = layout.rows[layout.row_of(*selected_)];
    wanted = std::min(std::max(wanted, row.bottom - size.y), row.top - layout.margin);
  }
  if (wanted != scroll) ImGui::SetScrollY(wanted);

  const ImVec2 origin = ImGui::GetCursorScreenPos() + ImVec2(layout.margin, 0);
  for (const CardRow& row : layout.rows) {
    if (row.top <= scroll + gui.px(60)) top_group_ = row.group;
    if (row.bottom < scroll || row.top > scroll + size.y) continue;
    if (row.cards_top > row.top)
      draw_group_heading(gui, groups[row.group], origin + ImVec2(0, row.top), width);
    for (size_t column = 0; column < row.count; ++column) {
      const size_t card = row.first + column;
      const float left = static_cast<float>(column) * (layout.picture.x + layout.gap);
      const Gui::Area area{origin + ImVec2(left, row.cards_top),
                           origin + ImVec2(left + layout.picture.x, row.bottom)};
      const WithId id(std::to_string(card));
      const CardClick click =
          draw_card(gui, thumbnails, face_of(card), area, layout.picture, selected_ == card);
      if (click != CardClick::none) choice = {card, click == CardClick::removes};
    }
  }
  ImGui::SetCursorPos({0, 0});
  ImGui::Dummy({1, layout.rows.empty() ? 1 : layout.rows.back().bottom});
  ImGui::EndChild();
  return choice;
}

}  // namespace hatviz::finding

#include "app/window/finding/palette_dialog.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>

#include "app/window/finding/dialog_parts.hpp"

namespace hatviz::finding {
namespace {

constexpr float kCommandHeight = 36;

/// Draws the title again, in colour, through a window on each run of letters that matched.
void draw_found_title(ImVec2 position, float width, const std::string& title,
                      std::span<const size_t> letters) {
  draw_text(position, width, title, theme::kText);
  const auto x_of = [&](size_t offset) {
    return position.x + ImGui::CalcTextSize(title.data(), title.data() + offset).x;
  };
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  for (size_t first = 0, last = 0; first < letters.size(); first = ++last) {
    while (last + 1 < letters.size() && letters[last + 1] == letters[last] + 1) ++last;
    draw.PushClipRect({x_of(letters[first]), position.y},
                      {x_of(letters[last] + 1), position.y + 2 * ImGui::GetTextLineHeight()}, true);
    draw_text(position, width, title, theme::kAccent);
    draw.PopClipRect();
  }
}

/// In the last item.
void draw_command(Gui& gui, Thumbnails& thumbnails, const FoundCommand& found) {
  const PaletteCommand& command = found.command;
  const ImVec2 low = ImGui::GetItemRectMin();
  const float middle = low.y + gui.px(kCommandHeight / 2);
  const Gui::Area picture{{low.x + gui.px(5), middle - gui.px(13)},
                          {low.x + gui.px(51), middle + gui.px(13)}};
  thumbnails.draw(gui, command.picture, picture, gui.px(4));

  float right = ImGui::GetItemRectMax().x - gui.px(10);
  if (command.keys.empty()) {
    const WithFont font(gui.fonts().small);
    right -= std::round(ImGui::CalcTextSize(std::string(command.kind).c_str()).x);
    draw_text({right, middle - gui.px(7)}, FLT_MAX, command.kind, theme::kDim);
  } else {
    right -= draw_key_cap(gui, {right, middle}, command.keys);
  }
  right -= gui.px(14);
  float left = picture.high.x + gui.px(10);
  draw_found_title({left, middle - gui.px(8)}, right - left, command.title, found.match.letters);
  left += std::round(ImGui::CalcTextSize(command.title.c_str()).x) + gui.px(12);
  const WithFont font(gui.fonts().small);
  if (right - left > gui.px(40))
    draw_text({left, middle - gui.px(6)}, right - left, command.detail, theme::kDim);
}

}  // namespace

void PaletteDialog::show(std::vector<PaletteCommand> commands) {
  is_open_ = true;
  commands_ = std::move(commands);
  field_.clear();
  search();
}

void PaletteDialog::update(std::vector<PaletteCommand> commands) {
  const std::string title = selected_ > 0 ? selected()->title : "";
  commands_ = std::move(commands);
  search();
  const auto same =
      std::ranges::find_if(found_, [&](const FoundCommand& found) { return found.command.title == title; });
  if (same != found_.end()) selected_ = static_cast<size_t>(same - found_.begin());
}

void PaletteDialog::search() {
  found_ = find_commands(field_.text(), commands_, session_);
  selected_ = 0;
  shows_selection_ = true;
}

bool PaletteDialog::draw_list(Gui& gui, Thumbnails& thumbnails, int key) {
  const float step = gui.px(kCommandHeight);
  const auto page = static_cast<size_t>(std::max(1.0F, list_height(gui, 10 * kCommandHeight, 30) / step));
  const float height = static_cast<float>(page) * step;
  if (const size_t count = found_.size(); count > 0) {
    const size_t before = selected_;
    if (key == GLFW_KEY_DOWN) selected_ = (selected_ + 1) % count;
    if (key == GLFW_KEY_UP) selected_ = (selected_ + count - 1) % count;
    if (key == GLFW_KEY_PAGE_DOWN) selected_ = std::min(selected_ + page, count - 1);
    if (key == GLFW_KEY_PAGE_UP) selected_ -= std::min(selected_, page);
    shows_selection_ |= selected_ != before;
  }

  ImGui::BeginChild("commands", {0, height});
  const float scroll = ImGui::GetScrollY();
  if (const float top = static_cast<float>(selected_) * step; std::exchange(shows_selection_, false))
    ImGui::SetScrollY(std::clamp(scroll, top + step - height, top));
  bool is_clicked = false;
  const auto first = static_cast<size_t>(scroll / step);
  for (size_t i = first; i < std::min(found_.size(), first + page + 1); ++i) {
    const WithId id(std::to_string(i));
    ImGui::SetCursorPos({0, static_cast<float>(i) * step});
    if (ImGui::InvisibleButton("command", {ImGui::GetContentRegionAvail().x - gui.px(4), step})) {
      selected_ = i;
      is_clicked = true;
    }
    if (!gui.marks().contains("found: " + found_[i].command.title))
      gui.mark("found: " + found_[i].command.title);
    if (i == selected_ || ImGui::IsItemHovered()) {
      ImGui::GetWindowDrawList()->AddRectFilled(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(),
                                                i == selected_ ? theme::kAccentWash : theme::kWell,
                                                gui.px(6));
    }
    draw_command(gui, thumbnails, found_[i]);
  }
  ImGui::SetCursorPos({0, 0});
  ImGui::Dummy({1, static_cast<float>(found_.size()) * step});
  ImGui::EndChild();
  return is_clicked;
}

std::optional<PaletteCommand> PaletteDialog::draw(Gui& gui, Thumbnails& thumbnails, int key) {
  const Dialog dialog(gui, "Find", gui.px(680), is_open_);
  if (!dialog) return std::nullopt;
  if (field_.draw(gui, "palette query", "An action, a place, a kernel, or a parameter and its value"))
    search();
  ImGui::Dummy({0, gui.px(2)});
  const bool is_clicked = draw_list(gui, thumbnails, key);
  if (found_.empty()) draw_over_item("Nothing has that name");
  key_legend(gui, {{"Arrows", "choose"}, {"Enter", "go"}, {"Esc", "close"}});

  if (!is_open_ || found_.empty() || !(is_clicked || is_enter(key))) return std::nullopt;
  hide();
  ImGui::CloseCurrentPopup();
  return *selected();
}

}  // namespace hatviz::finding

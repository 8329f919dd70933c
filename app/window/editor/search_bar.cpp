#include "app/window/editor/search_bar.hpp"

#include <GLFW/glfw3.h>
#include <fmt/core.h>

#include "app/window/gui/widgets.hpp"
#include "support/text.hpp"

namespace hatviz::editor {

void SearchBar::open(Mode mode) {
  mode_ = mode == Mode::replace && document_.is_read_only() ? Mode::find : mode;
  if (mode_ == Mode::go_to_line) {
    focused_ = &line_;
    return line_.set_text("");
  }
  focused_ = &query_;
  const std::string_view selected = document_.selected_text();
  const bool is_new_query =
      !selected.empty() && selected.find('\n') == std::string_view::npos && !search_.current();
  query_.set_text(is_new_query ? selected : std::string_view(query_.text()));
  if (is_new_query) search_.look_for(query_.text(), matches_case_);
}

void SearchBar::close() {
  mode_ = Mode::closed;
  leave_keyboard();
}

std::span<const Span> SearchBar::matches() const {
  if (mode_ != Mode::find && mode_ != Mode::replace) return {};
  return search_.matches();
}

std::string SearchBar::status() const {
  if (mode_ == Mode::go_to_line) return fmt::format("1 to {}", document_.buffer().line_count());
  if (mode_ == Mode::closed || query_.text().empty()) return "";
  if (replaced_ > 0 && replaced_at_ == document_.buffer().revision())
    return fmt::format("{} replaced", replaced_);
  if (matches().empty()) return "No match";
  const std::optional<size_t> current = search_.current();
  return current ? fmt::format("{} of {}", *current + 1, matches().size())
                 : fmt::format("{} found", matches().size());
}

void SearchBar::find_again(bool backwards) {
  replaced_ = 0;
  backwards ? search_.select_previous() : search_.select_next();
}

void SearchBar::replace_all() {
  replaced_ = search_.replace_all(replacement_.text());
  replaced_at_ = document_.buffer().revision();
  leave_keyboard();  // so that Ctrl+Z takes it back
}

void SearchBar::press(const Keystroke& keystroke, const Clipboard& clipboard) {
  if (keystroke.key == GLFW_KEY_ENTER || keystroke.key == GLFW_KEY_KP_ENTER) return press_enter(keystroke);
  if (keystroke.key == GLFW_KEY_TAB) {
    if (mode_ == Mode::replace) focused_ = focused_ == &query_ ? &replacement_ : &query_;
    return focused_->set_text(focused_->text());
  }
  if (focused_->press(keystroke, clipboard) && focused_ == &query_) {
    replaced_ = 0;
    search_.look_for(query_.text(), matches_case_);
  }
}

void SearchBar::press_enter(const Keystroke& keystroke) {
  if (mode_ == Mode::replace && keystroke.control) return replace_all();
  if (focused_ == &query_) return find_again(keystroke.shift);
  if (focused_ == &replacement_) return search_.replace(replacement_.text());
  const std::optional<int64_t> number = parse_integer(trim(line_.text()));
  if (!number) return line_.set_text(line_.text());
  const size_t line =
      std::min(static_cast<size_t>(std::max<int64_t>(*number, 1)), document_.buffer().line_count());
  document_.move_caret(document_.buffer().span_of(line - 1).begin);
  close();
}

void SearchBar::draw(Gui& gui, bool is_active) {
  if (mode_ == Mode::closed) return;
  const bool searches = mode_ != Mode::go_to_line;
  const float side = ImGui::GetFrameHeight();
  const float status_width = gui.px(78);
  const float field_width = ImGui::GetContentRegionAvail().x - status_width - (searches ? 4 : 1) * side;
  draw_field(gui, searches ? query_ : line_, field_width, is_active);
  draw_status(gui, status_width);
  if (searches) draw_find_buttons(gui);
  ImGui::SameLine(0, 0);
  if (icon_button(gui, "close search", Icon::close, {side, side})) close();
  gui.tooltip("Close", "Esc");
  if (mode_ == Mode::replace) draw_replace_row(gui, field_width, is_active);
}

void SearchBar::draw_field(Gui& gui, LineField& field, float width, bool is_active) {
  if (field.draw(gui, width, is_active && focused_ == &field)) focused_ = &field;
}

void SearchBar::draw_status(Gui& gui, float width) const {
  ImGui::SameLine(0, 0);
  ImGui::Dummy({width, ImGui::GetFrameHeight()});
  const WithFont font(gui.fonts().small);
  const ImVec2 inset{gui.px(6), std::round((ImGui::GetItemRectSize().y - ImGui::GetFontSize()) / 2)};
  draw_text(ImGui::GetItemRectMin() + inset, width - inset.x, status(), theme::kDim);
}

void SearchBar::draw_find_buttons(Gui& gui) {
  const float side = ImGui::GetFrameHeight();
  ImGui::SameLine(0, 0);
  if (icon_button(gui, "match case", Icon::letter_case, {side, side},
                  matches_case_ ? theme::kAccent : theme::kDim)) {
    matches_case_ = !matches_case_;
    search_.look_for(query_.text(), matches_case_);
  }
  gui.tooltip("Match case");
  ImGui::SameLine(0, 0);
  if (icon_button(gui, "previous match", Icon::chevron_left, {side, side})) find_again(true);
  gui.tooltip("The match before", "Shift+Enter, or Shift+F3");
  ImGui::SameLine(0, 0);
  if (icon_button(gui, "next match", Icon::chevron_right, {side, side})) find_again(false);
  gui.tooltip("The next match", "Enter, or F3");
}

void SearchBar::draw_replace_row(Gui& gui, float field_width, bool is_active) {
  draw_field(gui, replacement_, field_width, is_active);
  ImGui::SameLine();
  const float width = half_width();
  if (button(gui, "Replace", false, width)) search_.replace(replacement_.text());
  gui.tooltip("Replaces this match, and goes to the next", "Enter");
  ImGui::SameLine();
  if (button(gui, "All", false, width)) replace_all();
  gui.tooltip("Replaces every match, as one step to undo", "Ctrl+Enter");
}

}  // namespace hatviz::editor

#include "app/window/editor/line_field.hpp"

#include "app/window/gui/widgets.hpp"

namespace hatviz::editor {
namespace {

std::string_view first_line_of(std::string_view text) {
  constexpr size_t kMostBytes = 1000;
  size_t end = 0;
  while (end < std::min(text.size(), kMostBytes) && text[end] != '\n' && text[end] != '\r')
    end = next_character(text, end);
  return text.substr(0, end);
}

}  // namespace

void LineField::set_text(std::string_view text) {
  document_.set_text(first_line_of(text));
  document_.select({0, document_.text().size()});
}

bool LineField::press(const Keystroke& keystroke, const Clipboard& clipboard) {
  const uint64_t revision = document_.buffer().revision();
  const auto get_line = [&] { return std::string(first_line_of(clipboard.get())); };
  press_key(document_, keystroke, {get_line, clipboard.set}, 1);
  return document_.buffer().revision() != revision;
}

float LineField::width_up_to(size_t offset) const {
  return ImGui::CalcTextSize(text().data(), text().data() + offset).x;
}

size_t LineField::offset_at(float x) const {
  size_t at = 0;
  while (at < text().size() && width_up_to(at) + width_up_to(next_character(text(), at)) < 2 * x)
    at = next_character(text(), at);
  return at;
}

bool LineField::draw(Gui& gui, float width, bool has_keyboard) {
  const WithId id(name_);
  const ImGuiStyle& style = ImGui::GetStyle();
  ImGui::InvisibleButton("field", {std::max(width, 1.0F), ImGui::GetFrameHeight()});
  gui.mark(name_);
  const ImVec2 low = ImGui::GetItemRectMin();
  const ImVec2 high = ImGui::GetItemRectMax();
  const float room = std::max(0.0F, width - 2 * style.FramePadding.x);
  if (ImGui::IsItemActive() && ImGui::GetIO().MouseClickedLastCount[0] > 1) {
    document_.select({0, text().size()});
  } else if (ImGui::IsItemActivated() || (ImGui::IsItemActive() && ImGui::GetIO().MouseDelta.x != 0)) {
    document_.move_caret(offset_at(ImGui::GetMousePos().x - low.x - style.FramePadding.x + scroll_),
                         !ImGui::IsItemActivated() || ImGui::GetIO().KeyShift);
  }
  const float caret = width_up_to(document_.caret());
  scroll_ =
      std::max(0.0F, std::clamp(std::min(scroll_, width_up_to(text().size()) - room), caret - room, caret));

  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(low, high, theme::kWell, style.FrameRounding);
  if (has_keyboard) list.AddRect(low, high, theme::kAccent, style.FrameRounding);
  list.PushClipRect(low + ImVec2(gui.px(3), 0), high - ImVec2(gui.px(3), 0), true);
  const ImVec2 start = low + style.FramePadding - ImVec2(scroll_, 0);
  const auto fill = [&](float left, float right, ImU32 colour) {
    list.AddRectFilled(start + ImVec2(left, 0), start + ImVec2(right, ImGui::GetFontSize()), colour);
  };
  if (has_keyboard) {
    const Span selected = document_.selection().span();
    fill(width_up_to(selected.begin), width_up_to(selected.end), ImGui::GetColorU32(ImGuiCol_TextSelectedBg));
    fill(caret, caret + gui.px(1), theme::kText);
  }
  if (text().empty()) draw_text(start, room, hint_, theme::kFaint);
  list.AddText(start, theme::kText, text().data(), text().data() + text().size());
  list.PopClipRect();
  return ImGui::IsItemActivated();
}

}  // namespace hatviz::editor

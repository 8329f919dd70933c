#include "app/window/finding/search_field.hpp"

#include <utility>

#include "app/window/gui/icons.hpp"

namespace hatviz::finding {
namespace {

/// Of a character below U+10000, as all of ImGui's are.
std::string utf8_of(unsigned code) {
  const auto tail = [code](int shift) { return static_cast<char>(0x80 | (code >> shift & 0x3F)); };
  if (code < 0x80) return {static_cast<char>(code)};
  if (code < 0x800) return {static_cast<char>(0xC0 | code >> 6), tail(0)};
  return {static_cast<char>(0xE0 | code >> 12), tail(6), tail(0)};
}

}  // namespace

void SearchField::clear() {
  const int next = generation_ + 1;  // ImGui keeps the text of an active field, so this must be another
  *this = {};
  generation_ = next;
}

int SearchField::follow(ImGuiInputTextCallbackData* data) {
  auto& field = *static_cast<SearchField*>(data->UserData);
  if (data->EventFlag == ImGuiInputTextFlags_CallbackResize) {
    field.text_.resize(static_cast<size_t>(data->BufTextLen));
    data->Buf = field.text_.data();
    return 0;
  }
  if (!field.early_.empty()) data->InsertChars(data->BufTextLen, std::exchange(field.early_, {}).c_str());
  if (field.moves_caret_to_end_)
    data->SelectionStart = data->SelectionEnd = data->CursorPos = data->BufTextLen;
  field.is_caret_at_end_ = data->CursorPos == data->BufTextLen && !data->HasSelection();
  return 0;
}

bool SearchField::draw(Gui& gui, std::string_view name, const char* hint, bool holds_caret) {
  const std::string before = text();
  if (!was_active_) {
    ImVector<ImWchar>& typed = ImGui::GetIO().InputQueueCharacters;
    for (const ImWchar character : typed) {
      if (!is_fresh_) early_ += utf8_of(character);
    }
    typed.resize(0);
    if (is_fresh_ || !ImGui::IsAnyMouseDown()) ImGui::SetKeyboardFocusHere();
  }
  is_fresh_ = false;
  moves_caret_to_end_ = holds_caret || !was_active_;

  const WithId id(std::string(name) + std::to_string(generation_));
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, ImVec2(gui.px(32), gui.px(8)));
  ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x);
  ImGui::InputTextWithHint("##search", hint, text_.data(), text_.capacity() + 1,
                           ImGuiInputTextFlags_CallbackResize | ImGuiInputTextFlags_CallbackAlways, follow,
                           this);
  ImGui::PopStyleVar();
  text_.resize(std::char_traits<char>::length(text_.c_str()));
  was_active_ = ImGui::IsItemActive();
  gui.mark(name);
  draw_icon(Icon::search, ImGui::GetItemRectMin() + ImVec2(gui.px(17), ImGui::GetItemRectSize().y / 2),
            gui.px(14), theme::kDim);
  return text() != before;
}

}  // namespace hatviz::finding

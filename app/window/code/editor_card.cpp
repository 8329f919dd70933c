// The editor of the user's code, and the view of the code that was made from it.
#include <fmt/core.h>

#include <imgui.h>
#include <imgui_internal.h>

#include <algorithm>

#include "app/window/code/panels.hpp"

namespace hatviz::panels {
namespace {

int line_count(std::string_view text) {
  return 1 + static_cast<int>(std::count(text.begin(), text.end(), '\n'));
}

const SourceText& choose_tab(Gui& gui, CodeEditor& editor, const std::vector<SourceText>& texts) {
  const auto chosen = std::find_if(texts.begin(), texts.end(),
                                   [&](const SourceText& text) { return text.name == editor.tab; });
  const SourceText& current = chosen != texts.end() ? *chosen : texts.back();
  if (!editor.shows_generated) editor.tab = current.name;
  const float right = ImGui::GetCursorScreenPos().x + ImGui::GetContentRegionAvail().x;
  for (const SourceText& text : texts) {
    const WithId id(text.name);
    const std::string title = text.title + (editor.is_edited(text) ? " *" : "");
    const float width = ImGui::CalcTextSize(title.c_str()).x + gui.px(30);
    if (&text != texts.data() && ImGui::GetItemRectMax().x + width < right) ImGui::SameLine();
    if (button(gui, title, &text == &current)) editor.tab = text.name;
    gui.tooltip(text.name);
  }
  return current;
}

void draw_line_numbers(Gui& gui, const Gui::Area& field, float scroll, int lines, int faulty_line) {
  const float height = ImGui::GetTextLineHeight();
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.PushClipRect({field.low.x - gui.px(60), field.low.y}, field.high, true);
  for (int line = std::max(1, static_cast<int>(scroll / height)); line <= lines; ++line) {
    const float y =
        field.low.y + ImGui::GetStyle().FramePadding.y + static_cast<float>(line - 1) * height - scroll;
    if (y > field.high.y) break;
    const std::string number = std::to_string(line);
    if (line == faulty_line)
      draw.AddRectFilled({field.low.x, y}, {field.high.x, y + height},
                         (theme::kProblem & ~IM_COL32_A_MASK) | IM_COL32(0, 0, 0, 56));
    draw.AddText({field.low.x - gui.px(6) - ImGui::CalcTextSize(number.c_str()).x, y},
                 line == faulty_line ? theme::kProblem : theme::kFaint, number.c_str());
  }
  draw.PopClipRect();
}

void code_field(Gui& gui, CodeEditor& editor, const SourceText& source, float height, int faulty_line) {
  const WithFont font(gui.fonts().mono);
  // A field that is in use ignores its buffer, so text from elsewhere needs a new field.
  if (editor.field_text != editor.text_of(source)) {
    editor.field_text = editor.text_of(source);
    ++editor.field_generation;
  }
  const int lines = line_count(editor.field_text);
  const WithId id(fmt::format("{} {}", source.name, editor.field_generation));
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() +
                       ImGui::CalcTextSize(std::to_string(std::max(lines, 100)).c_str()).x + gui.px(6));
  const bool is_changed = code_area(gui, "code", editor.field_text,
                                    {ImGui::GetContentRegionAvail().x, height}, editor.shows_generated);
  if (is_changed && !is_escape_down())
    editor.edit(source, editor.field_text);  // to ImGui, Escape means undo it all
  const ImVector<ImGuiWindow*>& children = ImGui::GetCurrentWindow()->DC.ChildWindows;
  if (children.empty()) return;
  if (editor.line_to_show > 0)
    ImGui::SetScrollY(
        children.back(),
        std::max(0.0F, static_cast<float>(editor.line_to_show) * ImGui::GetTextLineHeight() - height / 3));
  if (children.back()->ScrollMax.y > 0 || ImGui::GetTextLineHeight() * static_cast<float>(lines) < height)
    editor.line_to_show = 0;
  draw_line_numbers(gui, {ImGui::GetItemRectMin(), ImGui::GetItemRectMax()}, children.back()->Scroll.y, lines,
                    faulty_line);
}

/// Returns whether Save was clicked.
bool footer(Gui& gui, CodeEditor& editor, std::string_view backend, const SourceText& source) {
  bool saves = false;
  std::string state = editor.state()->is_compiling ? "Compiling…"
                      : editor.is_edited(source)   ? "Not saved"
                                                   : "";
  if (editor.shows_generated) {
    if (button(gui, "Copy")) ImGui::SetClipboardText(source.text.c_str());
    state = fmt::format("What the {} back end compiles", backend);
  } else {
    const char* verb = source.path.empty()           ? "Save a copy"
                       : editor.is_overtaken(source) ? "Overwrite"
                                                     : "Save";
    saves = button(gui, verb, editor.is_edited(source));
    gui.tooltip(
        source.path.empty() ? "Writes every pass to a new folder, and opens that" : source.path.string(),
        "Ctrl+S");
    ImGui::SameLine();
    if (editor.is_edited(source) && button(gui, "Discard")) editor.revert(source);
    if (editor.is_overtaken(source)) state = "The file has changed, and runs in place of these edits";
  }
  ImGui::SameLine();
  ImGui::Dummy({0, ImGui::GetFrameHeight()});
  draw_text(ImGui::GetItemRectMin() + ImGui::GetStyle().FramePadding,
            ImGui::GetWindowPos().x + ImGui::GetWindowWidth() - ImGui::GetItemRectMin().x - gui.px(20), state,
            editor.is_overtaken(source) ? theme::kProblem : theme::kDim);
  return saves;
}

}  // namespace

bool editor_card(Gui& gui, CodeEditor& editor, std::string_view backend, const Gui::Area& area) {
  const CodeState& code = *editor.state();
  const float side = ImGui::GetFrameHeight();
  const float right = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - side;
  if (button(gui, "Source", !editor.shows_generated)) editor.shows_generated = false;
  ImGui::SameLine();
  if (button(gui, "Generated", editor.shows_generated) && !code.generated.empty()) {
    editor.shows_generated = true;
    const std::string_view text = code.generated.back().text;
    const size_t own_part = text.find("// The shader.");
    editor.line_to_show = own_part == std::string_view::npos ? 0 : line_count(text.substr(0, own_part)) + 8;
  }
  ImGui::SameLine(right);
  if (icon_button(gui, "close editor", Icon::close, {side, side})) editor.shows_editor = false;
  const std::vector<SourceText>& texts = editor.shows_generated ? code.generated : code.texts;
  if (texts.empty()) {
    paragraph(code.is_compiling ? "Loading…" : "There is nothing to show.", theme::kDim);
    return false;
  }

  const SourceText& source = choose_tab(gui, editor, texts);

  const float below = side + 2 * ImGui::GetStyle().ItemSpacing.y + ImGui::GetStyle().WindowPadding.y;
  const bool is_faulty = code.problem && code.problem->file == source.name;
  code_field(gui, editor, source, std::max(side, area.high.y - below - ImGui::GetCursorScreenPos().y),
             is_faulty ? code.problem->line : 0);
  return footer(gui, editor, backend, source);
}

}  // namespace hatviz::panels

#include "app/window/editor/text_painter.hpp"

namespace hatviz::editor {
namespace {

constexpr ImU32 kSelectionWash = IM_COL32(96, 150, 234, 96);
constexpr ImU32 kCaretLineWash = IM_COL32(255, 255, 255, 10);

constexpr ImU32 with_alpha(ImU32 colour, int alpha) {
  return (colour & ~IM_COL32_A_MASK) | static_cast<ImU32>(alpha) << IM_COL32_A_SHIFT;
}

ImU32 colour_of(Style style) {
  // clang-format off
  switch (style) {
    case Style::keyword: return IM_COL32(214, 150, 246, 255);
    case Style::type: return IM_COL32(104, 198, 240, 255);
    case Style::built_in: return IM_COL32(102, 218, 190, 255);
    case Style::function: return IM_COL32(246, 214, 138, 255);
    case Style::number: return IM_COL32(250, 168, 112, 255);
    case Style::string: return IM_COL32(176, 218, 132, 255);
    case Style::comment: return IM_COL32(136, 148, 170, 255);
    case Style::directive: return IM_COL32(238, 140, 184, 255);
    case Style::punctuation: return IM_COL32(180, 188, 204, 255);
    case Style::plain: break;
  }
  // clang-format on
  return theme::kText;
}

class TextPainter {
 public:
  TextPainter(const Document& document, const Grid& grid, const Overlays& overlays)
      : document_(document), grid_(grid), overlays_(overlays) {}

  void paint() {
    const RowLayout& rows = document_.rows();
    const Span lines{rows.line_at(grid_.first_row), rows.line_at(end_row_) + 1};
    draw_.PushClipRect(grid_.area.low, grid_.area.high, true);
    for (size_t line = lines.begin; line < lines.end; ++line) paint_background(line);
    draw_.PushClipRect({grid_.text_left - stroke_, grid_.area.low.y}, grid_.area.high, true);
    for (size_t line = lines.begin; line < lines.end; ++line) paint_line(line);
    if (overlays_.shows_caret) paint_caret();
    draw_.PopClipRect();
    draw_.PopClipRect();
  }

 private:
  float top_of(size_t row) const { return grid_.corner_of({row, 0}).y; }

  void paint_character(ImVec2 corner, char32_t code, ImU32 colour) {
    if (code == ' ' || code == '\t') return;
    const auto shown = static_cast<ImWchar>(code < ' ' || code > 0xFFFF ? kUnknownCharacter : code);
    ImGui::GetFont()->RenderChar(&draw_, ImGui::GetFontSize(), corner + ImVec2(0, leading_), colour, shown);
  }

  void paint_plain(ImVec2 corner, std::string_view text, ImU32 colour) {
    for (size_t at = 0; at < text.size(); at = next_character(text, at), corner.x += grid_.cell.x)
      paint_character(corner, character_at(text, at).code, colour);
  }

  void paint_ending_at(ImVec2 corner, std::string_view text, ImU32 colour) {
    paint_plain(corner - ImVec2(static_cast<float>(column_after(0, text)) * grid_.cell.x, 0), text, colour);
  }

  /// All that does not scroll sideways.
  void paint_background(size_t line) {
    const Annotations& annotations = overlays_.annotations;
    const int number = static_cast<int>(line) + 1;
    const ImVec2 low{grid_.area.low.x, top_of(document_.rows().first_row_of(line))};
    const ImVec2 high{grid_.area.high.x, top_of(document_.rows().first_row_of(line + 1))};
    const auto error = overlays_.errors.find(line);
    const bool has_error = error != overlays_.errors.end();
    const bool has_caret = overlays_.shows_caret && line == document_.caret_line();
    if (has_error || (number >= annotations.first_highlighted && number <= annotations.last_highlighted)) {
      const ImU32 colour = has_error ? theme::kProblem : theme::kAccent;
      draw_.AddRectFilled(low, high, with_alpha(colour, has_error ? 30 : 10));
      draw_.AddRectFilled(low, {low.x + stroke_, high.y}, colour);
    }
    if (has_caret && document_.selection().empty()) draw_.AddRectFilled(low, high, kCaretLineWash);
    if (annotations.margin) paint_margin(annotations.margin(number), low, high.y);
    paint_ending_at({grid_.text_left - std::round(1.5F * grid_.cell.x), low.y}, std::to_string(number),
                    has_error   ? theme::kProblem
                    : has_caret ? theme::kText
                                : theme::kFaint);
    if (has_error) paint_message(error->second, high);
  }

  void paint_margin(const MarginNote& note, ImVec2 low, float bottom) {
    const float heat = note.heat > 0 ? std::min(note.heat, 1.0F) : 0;
    draw_.AddRectFilled(low, {grid_.margin_right, bottom},
                        with_alpha(IM_COL32(226, 92, 44, 0), static_cast<int>(200 * heat)));
    paint_ending_at({grid_.margin_right - std::round(grid_.cell.x / 2), low.y}, note.text,
                    heat > 0 ? theme::kText : theme::kDim);
  }

  void paint_message(const std::vector<std::string>& rows, ImVec2 high) {
    ImVec2 corner{grid_.text_left, high.y - static_cast<float>(rows.size()) * grid_.cell.y};
    draw_.AddRectFilled({grid_.area.low.x, corner.y}, high, with_alpha(theme::kProblem, 22));
    for (const std::string& row : rows) {
      paint_plain(corner, row, theme::kProblem);
      corner.y += grid_.cell.y;
    }
  }

  void paint_line(size_t line) {
    const std::vector<Token> tokens = document_.syntax().tokens_of(line);
    size_t row = document_.rows().first_row_of(line);
    for (const LinePart& part : document_.rows().parts_of(line)) {
      if (row >= grid_.first_row && row <= end_row_) paint_row(line, part, row, tokens);
      ++row;
    }
  }

  void paint_row(size_t line, const LinePart& part, size_t row, std::span<const Token> tokens) {
    const std::string_view text = document_.buffer().line(line);
    const size_t start = document_.buffer().span_of(line).begin;
    auto token =
        std::ranges::upper_bound(tokens, part.span.begin, {}, [](const Token& t) { return t.span.end; });
    size_t column = part.column;
    for (size_t at = part.span.begin; at < part.span.end; at = next_character(text, at)) {
      const ImVec2 low = grid_.corner_of({row, column});
      column = column_after(column, text[at]);
      const ImVec2 high = grid_.corner_of({row + 1, column});
      if (low.x > grid_.area.high.x) return;
      if (high.x <= grid_.text_left) continue;
      while (token->span.end <= at) ++token;
      paint_behind(start + at, low, high);
      paint_character(low, character_at(text, at).code, colour_of(token->style));
    }
    if (part.span.end == text.size())  // the line's end may be selected too
      paint_behind(start + text.size(), grid_.corner_of({row, column}),
                   grid_.corner_of({row + 1, column + 1}));
  }

  void paint_behind(size_t offset, ImVec2 low, ImVec2 high) {
    const auto match = std::ranges::upper_bound(overlays_.matches, offset, {}, &Span::end);
    const bool is_match = match != overlays_.matches.end() && match->contains(offset);
    const bool is_selected = document_.selection().span().contains(offset);
    if (is_match || is_selected)
      draw_.AddRectFilled(low, high,
                          is_match ? with_alpha(theme::kAccent, is_selected ? 110 : 44) : kSelectionWash);
    const std::optional<BracketPair>& brackets = overlays_.brackets;
    if (!brackets || (offset != brackets->at && offset != brackets->partner)) return;
    const ImU32 colour = brackets->partner ? theme::kText : theme::kProblem;
    draw_.AddRectFilled(low, high, with_alpha(colour, 36));
    draw_.AddRectFilled({low.x, high.y - stroke_}, high, with_alpha(colour, 170));
  }

  /// It does not blink, which would keep an idle window awake.
  void paint_caret() {
    const ImVec2 low = grid_.corner_of(document_.rows().cell_of(document_.caret())) - ImVec2(stroke_ / 2, 0);
    draw_.AddRectFilled(low, low + ImVec2(stroke_, grid_.cell.y), theme::kAccent);
  }

  const Document& document_;
  const Grid& grid_;
  const Overlays& overlays_;
  ImDrawList& draw_ = *ImGui::GetWindowDrawList();
  const size_t end_row_ =
      grid_.first_row +
      static_cast<size_t>(std::max(0.0F, grid_.area.high.y - grid_.origin.y) / grid_.cell.y);
  const float leading_ = std::floor((grid_.cell.y - ImGui::GetFontSize()) / 2);
  const float stroke_ = 2 * std::max(1.0F, std::round(grid_.cell.x / 12));
};

}  // namespace

void paint_text(const Document& document, const Grid& grid, const Overlays& overlays) {
  TextPainter(document, grid, overlays).paint();
}

}  // namespace hatviz::editor

#include "app/window/editor/indenting.hpp"

#include <functional>

namespace hatviz::editor {
namespace {

bool is_blank_line(std::string_view line) {
  return indent_of(line).size() == line.size();
}

/// The caret's line, up to the selection.
std::string_view line_before_selection(const Document& document) {
  const TextBuffer& buffer = document.buffer();
  const size_t at = document.selection().span().begin;
  return buffer.text({buffer.span_of(buffer.line_at(at)).begin, at});
}

/// The last of the code before that offset in its line, if it is punctuation; else 0.
char mark_before(const Document& document, size_t offset) {
  const size_t line = document.buffer().line_at(offset);
  const size_t start = document.buffer().span_of(line).begin;
  char mark = 0;
  for (const Token& token : document.syntax().tokens_of(line)) {
    const char first = document.text()[start + token.span.begin];
    if (start + token.span.begin >= offset) break;
    if (token.style != Style::comment && !is_blank(first))
      mark = token.style == Style::punctuation ? first : '\0';
  }
  return mark;
}

/// The indent of the line on which the bracket's statement starts, which may be above it, as in a long
/// signature.
std::string indent_of_block(const Document& document, size_t opener) {
  const TextBuffer& buffer = document.buffer();
  size_t start = opener;
  if (mark_before(document, opener) == ')')
    start = document.syntax().opener_before(document.text().rfind(')', opener), ')').value_or(opener);
  return std::string(indent_of(buffer.line(buffer.line_at(start))));
}

/// The numbers of the selected lines. One that the selection only reaches the start of is not among them.
Span selected_lines(const Document& document) {
  const Span span = document.selection().span();
  return {document.buffer().line_at(span.begin),
          document.buffer().line_at(span.empty() ? span.end : span.end - 1) + 1};
}

struct LineEdit {
  Span removed{};  ///< within the line
  std::string_view inserted{};
};

/// The selection stays on the same text, and takes in what is inserted at its start.
void edit_selected_lines(Document& document, const std::function<LineEdit(std::string_view)>& edit_of) {
  const TextBuffer& buffer = document.buffer();
  const Span lines = selected_lines(document);
  const Span whole{buffer.span_of(lines.begin).begin, buffer.whole_span_of(lines.end - 1).end};
  const Selection before = document.selection();
  Selection after = before;
  std::string text;
  for (size_t line = lines.begin; line < lines.end; ++line) {
    const LineEdit edit = edit_of(buffer.line(line));
    const Span span = buffer.whole_span_of(line);
    const size_t at = span.begin + edit.removed.begin;
    text.append(buffer.text({span.begin, at}))
        .append(edit.inserted)
        .append(buffer.text({at + edit.removed.size(), span.end}));
    const auto shift_of = [&](size_t offset) -> size_t {
      if (offset < at || (offset == at && offset < before.span().end)) return 0;
      return edit.inserted.size() - std::min(edit.removed.size(), offset - at);
    };
    after = {after.anchor + shift_of(before.anchor), after.caret + shift_of(before.caret)};
  }
  document.replace(whole, text, EditKind::other, after);
}

/// How many spaces go back to the level before.
size_t spaces_over_level(size_t spaces, const std::string& unit) {
  return spaces == 0 ? 0 : (spaces - 1) % column_after(0, unit) + 1;
}

}  // namespace

std::string indent_unit(const TextBuffer& buffer) {
  for (size_t line = 1; line < buffer.line_count(); ++line) {
    const std::string_view above = buffer.line(line - 1);
    const std::string_view blanks = indent_of(buffer.line(line));
    if (blanks.starts_with('\t')) return "\t";
    if (above.ends_with('{') && indent_of(above).empty() && !blanks.empty() &&
        blanks.size() <= 2 * kTabColumns)
      return std::string(blanks);
  }
  return "  ";
}

void type_character(Document& document, char32_t code) {
  const Span span = document.selection().span();
  const std::string_view before = line_before_selection(document);
  if (code == '}' && is_blank_line(before)) {
    if (const auto opener = document.syntax().opener_before(span.begin, '}'))
      return document.replace({span.begin - before.size(), span.end},
                              indent_of_block(document, *opener) + "}");
  }
  document.replace(span, to_utf8(code), EditKind::typing);
}

void break_line(Document& document) {
  const std::string& text = document.text();
  const std::string_view before = line_before_selection(document);
  Span span = document.selection().span();
  const char mark = mark_before(document, span.begin);
  const auto block = mark == '{' ? document.syntax().opener_before(span.begin, '}') : std::nullopt;
  const std::string outer =
      "\n" + (block ? indent_of_block(document, *block) : std::string(indent_of(before)));
  const bool opens = mark == '{' || mark == '(' || mark == '[';
  std::string inserted = opens ? outer + indent_unit(document.buffer()) : outer;

  // No blanks are left at the end of the old line, or put before the code that moves down.
  while (!is_blank_line(before) && span.end < text.size() && is_blank(text[span.end])) ++span.end;
  while (span.begin > 0 && is_blank(text[span.begin - 1])) --span.begin;
  const size_t caret = span.begin + inserted.size();
  if (mark == '{' && span.end < text.size() && text[span.end] == '}') inserted += outer;
  document.replace(span, inserted, EditKind::other, Selection{caret, caret});
}

void delete_back(Document& document) {
  if (!document.selection().empty()) return document.replace(document.selection().span(), "");
  const std::string_view before = line_before_selection(document);
  const size_t caret = document.caret();
  const bool is_in_indent = !before.empty() && before.find_first_not_of(' ') == std::string_view::npos;
  const size_t begin = is_in_indent ? caret - spaces_over_level(before.size(), indent_unit(document.buffer()))
                                    : previous_character(document.text(), caret);
  document.replace({begin, caret}, "", EditKind::deleting_back);
}

void indent(Document& document) {
  std::string unit = indent_unit(document.buffer());
  if (document.selection().empty()) {
    unit.resize(unit.size() - column_after(0, line_before_selection(document)) % unit.size());
    return document.replace(document.selection().span(), unit, EditKind::typing);
  }
  edit_selected_lines(document, [&](std::string_view line) {
    return line.empty() ? LineEdit{} : LineEdit{{}, unit};
  });
}

void outdent(Document& document) {
  const std::string unit = indent_unit(document.buffer());
  edit_selected_lines(document, [&](std::string_view line) {
    const size_t spaces = std::min(line.find_first_not_of(' '), line.size());
    return LineEdit{{0, line.starts_with('\t') ? 1 : std::min(spaces, column_after(0, unit))}};
  });
}

void toggle_comment(Document& document) {
  const Span lines = selected_lines(document);
  size_t least_indent = std::string::npos;
  bool are_comments = true;
  for (size_t i = lines.begin; i < lines.end; ++i) {
    const std::string_view line = document.buffer().line(i);
    if (is_blank_line(line)) continue;
    least_indent = std::min(least_indent, indent_of(line).size());
    are_comments &= line.substr(indent_of(line).size()).starts_with("//");
  }
  const bool has_code = least_indent != std::string::npos;
  edit_selected_lines(document, [&](std::string_view line) {
    const size_t at = indent_of(line).size();
    if (!has_code) return LineEdit{{at, at}, "// "};
    if (at == line.size()) return LineEdit{};
    if (!are_comments) return LineEdit{{least_indent, least_indent}, "// "};
    return LineEdit{{at, at + (line.substr(at).starts_with("// ") ? 3 : 2)}};
  });
}

}  // namespace hatviz::editor

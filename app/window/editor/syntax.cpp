#include "app/window/editor/syntax.hpp"

#include <algorithm>

namespace hatviz::editor {
namespace {

constexpr std::string_view kOpeners = "([{";
constexpr std::string_view kClosers = ")]}";

bool is_bracket(char byte) {
  return byte == '(' || byte == ')' || byte == '[' || byte == ']' || byte == '{' || byte == '}';
}

}  // namespace

void Syntax::follow(const LineChange& change) {
  starts_in_comment_.resize(std::min(starts_in_comment_.size(), change.first + 1));
}

bool Syntax::starts_in_comment(size_t line) const {
  for (size_t i = starts_in_comment_.size() - 1; i < line; ++i) {
    const bool is_open = starts_in_comment_[i];
    const bool may_change = buffer_.line(i).find(is_open ? "*/" : "/*") != std::string_view::npos;
    starts_in_comment_.push_back(may_change ? lex_line(buffer_.line(i), language_, is_open).ends_in_comment
                                            : is_open);
  }
  return starts_in_comment_[line];
}

std::vector<Token> Syntax::tokens_of(size_t line) const {
  return lex_line(buffer_.line(line), language_, starts_in_comment(line)).tokens;
}

// The search for a bracket with no partner crosses the whole text, so a line is lexed only if it must be.
std::vector<size_t> Syntax::brackets_in(size_t line) const {
  const std::string_view text = buffer_.line(line);
  const std::string_view code = text.substr(0, text.find("//"));
  const size_t start = buffer_.span_of(line).begin;
  const auto holds = [&](auto part) { return code.find(part) != std::string_view::npos; };
  std::vector<size_t> offsets;
  if (starts_in_comment(line) || holds('"') || holds('\'') || holds("/*")) {
    for (const auto& [span, style] : tokens_of(line)) {
      if (style == Style::punctuation && is_bracket(text[span.begin])) offsets.push_back(start + span.begin);
    }
    return offsets;
  }
  for (size_t at = 0; at < code.size(); ++at) {
    if (is_bracket(code[at])) offsets.push_back(start + at);
  }
  return offsets;
}

std::optional<BracketPair> Syntax::brackets_at(size_t caret) const {
  for (const size_t at : brackets_in(buffer_.line_at(caret))) {
    if (at != caret && at + 1 != caret) continue;
    const char mark = buffer_.text()[at];
    const bool opens = kOpeners.find(mark) != std::string_view::npos;
    return BracketPair{at, opens ? closer_after(at, mark) : opener_before(at, mark)};
  }
  return std::nullopt;
}

std::optional<size_t> Syntax::opener_before(size_t offset, char closer) const {
  const std::string pair{kOpeners[kClosers.find(closer)], closer};
  size_t depth = 0;
  for (size_t line = buffer_.line_at(offset) + 1; line-- > 0;) {
    const std::vector<size_t> marks = brackets_in(line);
    for (auto at = marks.rbegin(); at != marks.rend(); ++at) {
      if (*at >= offset) continue;
      if (buffer_.text()[*at] == pair[1]) ++depth;
      if (buffer_.text()[*at] == pair[0] && depth-- == 0) return *at;
    }
  }
  return std::nullopt;
}

std::optional<size_t> Syntax::closer_after(size_t offset, char opener) const {
  const std::string pair{opener, kClosers[kOpeners.find(opener)]};
  size_t depth = 0;
  for (size_t line = buffer_.line_at(offset); line < buffer_.line_count(); ++line) {
    for (const size_t at : brackets_in(line)) {
      if (at <= offset) continue;
      if (buffer_.text()[at] == pair[0]) ++depth;
      if (buffer_.text()[at] == pair[1] && depth-- == 0) return at;
    }
  }
  return std::nullopt;
}

}  // namespace hatviz::editor

// Cuts one line of code into pieces of one colour.
#pragma once

#include <vector>

#include "app/window/editor/characters.hpp"
#include "app/window/editor/language.hpp"

namespace hatviz::editor {

struct Token {
  Span span;  ///< within the line
  Style style;
};

struct LexedLine {
  std::vector<Token> tokens;  ///< they cover the line, and each mark of punctuation is one
  bool ends_in_comment;       ///< a /* that is still open
};

LexedLine lex_line(std::string_view line, Language language, bool starts_in_comment);

}  // namespace hatviz::editor

// The tokens and the brackets of a whole text. A line is read only when it, or one below it, is asked for.
#pragma once

#include <optional>

#include "app/window/editor/lexer.hpp"
#include "app/window/editor/text_buffer.hpp"

namespace hatviz::editor {

struct BracketPair {
  size_t at;
  std::optional<size_t> partner;
};

class Syntax {
 public:
  Syntax(const TextBuffer& buffer, Language language) : buffer_(buffer), language_(language) {}

  void follow(const LineChange& change);

  std::vector<Token> tokens_of(size_t line) const;
  // Brackets in comments and strings do not count.
  /// The bracket just before the caret, or else just after it.
  std::optional<BracketPair> brackets_at(size_t caret) const;
  /// The bracket that `closer` would close if it stood at that offset.
  std::optional<size_t> opener_before(size_t offset, char closer) const;

 private:
  std::optional<size_t> closer_after(size_t offset, char opener) const;
  bool starts_in_comment(size_t line) const;
  /// Their offsets in the text.
  std::vector<size_t> brackets_in(size_t line) const;

  const TextBuffer& buffer_;
  Language language_;
  mutable std::vector<bool> starts_in_comment_{false};  ///< for each line, as far as is known
};

}  // namespace hatviz::editor

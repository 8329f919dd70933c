// The words and signs of GLSL and C, for changes to source text that keep every line where it was.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hatviz::shade {

/// With continued lines joined and comments blanked. Empty lines follow a joined one, to keep the count.
std::string without_comments(std::string_view text);

/// A name, a number, or one character of punctuation.
struct Token {
  std::string space;  ///< what came before it
  std::string text;
  std::string after{};  ///< inserted text

  bool is_name() const;
  bool operator==(std::string_view other) const { return text == other; }
};

/// The text has no comments. The last token is empty, and holds the closing space.
std::vector<Token> tokenize(std::string_view text);
std::string to_text(const std::vector<Token>& tokens);

/// The position after the bracket that closes the one at `open`, or else that of the last token.
size_t skip_brackets(const std::vector<Token>& tokens, size_t open);

/// Whether the word is among those of a list that is separated by spaces.
bool is_among(std::string_view word, std::string_view list);

}  // namespace hatviz::shade

#include "shaders/compiler/tokens.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace hatviz::shade {
namespace {

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

constexpr char kJoin = '\0';  ///< stands where a backslash and a line end were

std::string with_joins_marked(std::string_view text) {
  std::string marked;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i, 2) == "\\\n") {
      marked += kJoin;
      ++i;
    } else if (text.substr(i, 2) == "\xC2\xA0") {  // a no-break space, from a web page
      marked += ' ';
      ++i;
    } else {
      marked += text[i] == kJoin ? ' ' : text[i];
    }
  }
  return marked;
}

}  // namespace

std::string without_comments(std::string_view text) {
  enum class In { code, quotes, line_comment, block_comment };
  const std::string marked = with_joins_marked(text);
  std::string out;
  In state = In::code;
  size_t owed_lines = 0;
  char first_on_line = 0;
  char previous = 0;
  for (const char c : marked) {
    if (c == kJoin || (c == '\n' && state == In::block_comment && first_on_line == '#')) {
      ++owed_lines;
      continue;
    }
    const char before = std::exchange(previous, c);
    if (c == '\n') {
      out.append(1 + std::exchange(owed_lines, 0), '\n');
      first_on_line = 0;
      if (state != In::block_comment) state = In::code;
    } else if (state == In::block_comment) {
      if (before != '*' || c != '/') continue;
      state = In::code;
      previous = 0;
    } else if (state == In::code && before == '/' && (c == '/' || c == '*')) {
      out.back() = ' ';
      state = c == '/' ? In::line_comment : In::block_comment;
      previous = 0;
    } else if (state != In::line_comment) {
      if (c == '"' && before != '\\' && before != '\'') state = state == In::code ? In::quotes : In::code;
      if (first_on_line == 0 && c != ' ' && c != '\t' && c != '/') first_on_line = c;
      out += c;
    }
  }
  return out.append(owed_lines, '\n');
}

bool Token::is_name() const {
  return !text.empty() && is_word_character(text[0]) &&
         std::isdigit(static_cast<unsigned char>(text[0])) == 0;
}

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  for (size_t at = 0;;) {
    const size_t start = std::min(text.find_first_not_of(" \t\r\n\f\v", at), text.size());
    size_t end = std::min(start + 1, text.size());
    if (start < text.size() && is_word_character(text[start])) {
      const bool is_number = std::isdigit(static_cast<unsigned char>(text[start])) != 0;
      while (end < text.size() && (is_word_character(text[end]) || (is_number && text[end] == '.'))) ++end;
    }
    tokens.push_back(
        {std::string(text.substr(at, start - at)), std::string(text.substr(start, end - start))});
    if (start == text.size()) return tokens;
    at = end;
  }
}

std::string to_text(const std::vector<Token>& tokens) {
  std::string text;
  for (const Token& token : tokens) text.append(token.space).append(token.text).append(token.after);
  return text;
}

size_t skip_brackets(const std::vector<Token>& tokens, size_t open) {
  int depth = 0;
  for (size_t i = open; i + 1 < tokens.size(); ++i) {
    if (tokens[i] == "(" || tokens[i] == "[" || tokens[i] == "{") ++depth;
    if (tokens[i] == ")" || tokens[i] == "]" || tokens[i] == "}") --depth;
    if (depth <= 0) return i + 1;
  }
  return tokens.size() - 1;
}

bool is_among(std::string_view word, std::string_view list) {
  for (size_t at = list.find(word); !word.empty() && at != std::string_view::npos;
       at = list.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

}  // namespace hatviz::shade

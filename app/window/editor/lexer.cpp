#include "app/window/editor/lexer.hpp"

#include <algorithm>
#include <utility>

namespace hatviz::editor {
namespace {

bool is_digit(char byte) {
  return byte >= '0' && byte <= '9';
}

class LineLexer {
 public:
  LineLexer(std::string_view line, Language language, bool starts_in_comment)
      : line_(line), language_(language), is_in_comment_(starts_in_comment) {}

  LexedLine read() {
    std::vector<Token> tokens;
    while (at_ < line_.size()) {
      const size_t begin = at_;
      const Style style = read_token();
      tokens.push_back({{begin, at_}, style});
    }
    return {std::move(tokens), is_in_comment_};
  }

 private:
  char peek(size_t ahead = 0) const { return at_ + ahead < line_.size() ? line_[at_ + ahead] : '\0'; }
  void skip_while(bool (*holds)(char)) {
    while (holds(peek())) ++at_;
  }

  Style read_token() {
    const char first = peek();
    if (is_in_comment_) return read_comment();
    if (is_blank(first)) {
      skip_while(is_blank);
      return Style::plain;
    }
    if (first == '/' && peek(1) == '/') {
      at_ = line_.size();
      return Style::comment;
    }
    if (first == '/' && peek(1) == '*') {
      at_ += 2;
      return read_comment();
    }
    if (first == '"' || first == '\'') return read_string(first);
    if (first == '<' && is_include_) return read_string('>');
    if (first == '#' && at_ == indent_of(line_).size()) return read_directive();
    if (is_digit(first) || (first == '.' && is_digit(peek(1)))) return read_number();
    if (language_ == Language::ptx &&
        (is_word_byte(first) || first == '.' || first == '%' || first == '$' || first == '@'))
      return read_ptx_word();
    if (is_word_byte(first)) return read_word();
    if (first == '{' || first == ';') expects_instruction_ = true;
    ++at_;
    return Style::punctuation;
  }

  Style read_comment() {
    const size_t end = line_.find("*/", at_);
    is_in_comment_ = end == std::string_view::npos;
    at_ = is_in_comment_ ? line_.size() : end + 2;
    return Style::comment;
  }

  Style read_string(char closer) {
    for (++at_; at_ < line_.size() && peek() != closer;) at_ += peek() == '\\' ? 2 : 1;
    at_ = std::min(at_ + 1, line_.size());
    return Style::string;
  }

  Style read_directive() {
    ++at_;
    skip_while(is_blank);
    is_include_ = line_.substr(at_).starts_with("include");
    skip_while(is_word_byte);
    return Style::directive;
  }

  Style read_number() {
    const bool is_hexadecimal = peek(1) == 'x' || peek(1) == 'X';
    const std::string_view exponents = is_hexadecimal ? "pP" : "eE";
    for (++at_;; ++at_) {
      const bool is_sign =
          (peek() == '+' || peek() == '-') && exponents.find(line_[at_ - 1]) != exponents.npos;
      const bool is_separator = peek() == '\'' && is_word_byte(peek(1));
      if (!is_word_byte(peek()) && peek() != '.' && !is_sign && !is_separator) return Style::number;
    }
  }

  Style read_word() {
    const size_t begin = at_;
    skip_while(is_word_byte);
    const bool is_member = begin > 0 && line_[begin - 1] == '.';
    const Style style = is_member ? Style::plain : style_of_word(language_, line_.substr(begin, at_ - begin));
    return style == Style::plain && peek() == '(' ? Style::function : style;
  }

  Style read_ptx_word() {
    const char first = peek();
    const size_t begin = at_++;
    skip_while([](char byte) { return is_word_byte(byte) || byte == '$' || byte == '%' || byte == '!'; });
    if (first == '%' || first == '@') return Style::built_in;
    if (first == '$' || (peek() == ':' && peek(1) != ':')) return Style::function;  // a label
    const bool is_instruction = std::exchange(expects_instruction_, false);
    if (first != '.') return is_instruction && peek() != ',' && peek() != '(' ? Style::keyword : Style::plain;
    const Style style = style_of_word(language_, line_.substr(begin, at_ - begin));
    return style == Style::plain ? Style::directive : style;
  }

  std::string_view line_;
  Language language_;
  bool is_in_comment_;
  bool is_include_ = false;
  bool expects_instruction_ = true;
  size_t at_ = 0;
};

}  // namespace

LexedLine lex_line(std::string_view line, Language language, bool starts_in_comment) {
  return LineLexer(line, language, starts_in_comment).read();
}

}  // namespace hatviz::editor

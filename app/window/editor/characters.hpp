// Characters, words and columns in text that is meant to be UTF-8. Places in it are offsets in bytes.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace hatviz::editor {

constexpr size_t kTabColumns = 4;
constexpr char32_t kUnknownCharacter = 0xFFFD;

struct Span {
  size_t begin = 0;
  size_t end = 0;

  size_t size() const { return end - begin; }
  bool empty() const { return begin == end; }
  bool contains(size_t at) const { return at >= begin && at < end; }
  bool operator==(const Span&) const = default;
};

struct Character {
  char32_t code;
  size_t bytes;
};

/// A byte that is not UTF-8 counts as one unknown character, so text in another encoding comes to no harm.
Character character_at(std::string_view text, size_t at);
std::string to_utf8(char32_t code);

// These stop at the ends of the text.
inline size_t next_character(std::string_view text, size_t at) {
  if (at >= text.size()) return text.size();
  return at + ((text[at] & 0x80) == 0 ? 1 : character_at(text, at).bytes);
}
size_t previous_character(std::string_view text, size_t at);
/// Past any blanks, and then past a word, a run of punctuation or a line's end.
size_t next_word(std::string_view text, size_t at);
size_t previous_word(std::string_view text, size_t at);
/// The word, the blanks or the punctuation that a double click there selects.
Span word_at(std::string_view text, size_t at);

bool is_word_byte(char byte);
inline bool is_blank(char byte) {
  return byte == ' ' || byte == '\t';
}
/// The blanks that a line starts with.
std::string_view indent_of(std::string_view line);

/// Every character but a tab takes one column.
inline size_t column_after(size_t column, char first_byte) {
  return first_byte == '\t' ? column + kTabColumns - column % kTabColumns : column + 1;
}
/// Where the text ends if it starts at that column.
size_t column_after(size_t column, std::string_view text);

}  // namespace hatviz::editor

#include "app/window/editor/characters.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace hatviz::editor {
namespace {

constexpr size_t kLongestCharacterBytes = 4;

enum class ByteClass { word, blank, line_end, punctuation };

ByteClass class_of(char byte) {
  if (is_word_byte(byte)) return ByteClass::word;
  if (is_blank(byte)) return ByteClass::blank;
  return byte == '\n' ? ByteClass::line_end : ByteClass::punctuation;
}

size_t end_of_run(std::string_view text, size_t at, ByteClass kind) {
  while (at < text.size() && class_of(text[at]) == kind) ++at;
  return at;
}

size_t start_of_run(std::string_view text, size_t at, ByteClass kind) {
  while (at > 0 && class_of(text[at - 1]) == kind) --at;
  return at;
}

}  // namespace

Character character_at(std::string_view text, size_t at) {
  const auto first = static_cast<uint8_t>(text[at]);
  const auto bytes = static_cast<size_t>(std::countl_one(first));
  if (bytes == 0) return {first, 1};
  if (bytes == 1 || bytes > std::min(kLongestCharacterBytes, text.size() - at)) return {kUnknownCharacter, 1};
  char32_t code = first & (0x7FU >> bytes);
  for (const char byte : text.substr(at + 1, bytes - 1)) {
    if ((byte & 0xC0) != 0x80) return {kUnknownCharacter, 1};
    code = code << 6 | static_cast<char32_t>(byte & 0x3F);
  }
  return {code, bytes};
}

std::string to_utf8(char32_t code) {
  if (code < 0x80) return {static_cast<char>(code)};
  const size_t bytes = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
  std::string text(bytes, '\0');
  for (size_t i = bytes - 1; i > 0; --i, code >>= 6) text[i] = static_cast<char>(0x80 | (code & 0x3F));
  text[0] = static_cast<char>(0xFF00U >> bytes | code);
  return text;
}

size_t previous_character(std::string_view text, size_t at) {
  for (size_t bytes = std::min(at, kLongestCharacterBytes); bytes > 0; --bytes) {
    if (character_at(text, at - bytes).bytes == bytes) return at - bytes;
  }
  return at > 0 ? at - 1 : 0;
}

size_t next_word(std::string_view text, size_t at) {
  const size_t start = end_of_run(text, at, ByteClass::blank);
  if (start == text.size()) return start;
  if (text[start] == '\n') return start == at ? start + 1 : start;
  return end_of_run(text, start, class_of(text[start]));
}

size_t previous_word(std::string_view text, size_t at) {
  const size_t end = start_of_run(text, at, ByteClass::blank);
  if (end == 0) return end;
  if (text[end - 1] == '\n') return end == at ? end - 1 : end;
  return start_of_run(text, end, class_of(text[end - 1]));
}

Span word_at(std::string_view text, size_t at) {
  const ByteClass before = at > 0 ? class_of(text[at - 1]) : ByteClass::line_end;
  const ByteClass after = at < text.size() ? class_of(text[at]) : ByteClass::line_end;
  const ByteClass kind = before == ByteClass::word || after == ByteClass::line_end ? before : after;
  if (kind == ByteClass::line_end) return {at, at};
  return {start_of_run(text, at, kind), end_of_run(text, at, kind)};
}

bool is_word_byte(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || (byte >= '0' && byte <= '9') ||
         byte == '_' || (byte & 0x80) != 0;
}

std::string_view indent_of(std::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t"));
}

size_t column_after(size_t column, std::string_view text) {
  for (size_t at = 0; at < text.size(); at = next_character(text, at))
    column = column_after(column, text[at]);
  return column;
}

}  // namespace hatviz::editor

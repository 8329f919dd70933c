#include "shaders/compiler/listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "shaders/compiler/overloads.hpp"
#include "support/text.hpp"

namespace hatviz::shade {
namespace {

constexpr size_t kLongestMessage = 400;

/// The line is the first number after ':' or '(' that ends in ':', '(' or ')'. Gives it and what follows.
std::pair<int, std::string_view> split_at_line_number(std::string_view text) {
  for (size_t at = text.find_first_of(":("); at != std::string_view::npos;
       at = text.find_first_of(":(", at + 1)) {
    const size_t end = text.find_first_not_of("0123456789", at + 1);
    if (end == at + 1 || end == std::string_view::npos || end > at + 9 ||
        std::string_view(":()").find(text[end]) == std::string_view::npos) {
      continue;
    }
    const size_t rest = std::min(text.find_first_not_of("0123456789:() ", end), text.size());
    return {static_cast<int>(parse_integer(text.substr(at + 1, end - at - 1)).value_or(1)),
            text.substr(rest)};
  }
  return {0, text};
}

}  // namespace

SourceError::SourceError(Where place, const std::string& message)
    : InputError(fmt::format("{}:{}: {}", place.file, place.line, message)),
      where(std::move(place)),
      reason(message) {}

void Listing::append(std::string_view lines, const Where& start) {
  if (lines.empty() && !pieces_.empty()) return;
  const bool continues =
      !pieces_.empty() && pieces_.back().start.file == start.file &&
      start.line - pieces_.back().start.line == line_count_ + 1 - pieces_.back().first_line;
  if (!continues) pieces_.push_back({line_count_ + 1, start});
  text_ += lines;
  line_count_ += static_cast<int>(std::count(lines.begin(), lines.end(), '\n'));
  if (lines.ends_with('\n')) return;
  text_ += '\n';
  ++line_count_;
}

void Listing::append(const Listing& other) {
  for (const Piece& piece : other.pieces_) pieces_.push_back({piece.first_line + line_count_, piece.start});
  for (const auto& [line, message] : other.faults_) faults_[line + line_count_] = message;
  text_ += other.text_;
  line_count_ += other.line_count_;
}

void Listing::append_fault(const Where& where, const std::string& message) {
  append("#error fault\n", where);
  faults_[line_count_] = message;
}

Where Listing::origin(int line) const {
  if (pieces_.empty()) return {};
  line = std::clamp(line, 1, line_count_);
  const auto piece = std::find_if(pieces_.rbegin(), pieces_.rend(),
                                  [&](const Piece& candidate) { return candidate.first_line <= line; });
  return {piece->start.file, piece->start.line + line - piece->first_line};
}

SourceError Listing::error_from_log(std::string_view log) const {
  const std::vector<std::string> lines = split(log, '\n');
  const auto first = std::find_if(lines.begin(), lines.end(), [](const std::string& line) {
    const std::string lower = to_lower(line);
    return lower.find("error") != std::string::npos && lower.find("warning") > lower.find("error");
  });
  auto [line, message] = split_at_line_number(first != lines.end() ? *first : trim(log));
  if (faults_.contains(line)) return {origin(line), faults_.at(line)};
  for (const std::string_view noise : {"ERROR: ", "error: ", "'' : "}) {
    if (message.starts_with(noise)) message = trim(message.substr(noise.size()));
  }
  std::string text(message.substr(0, kLongestMessage));
  for (size_t at = 0; (at = text.find(kOwnPrefix)) != std::string::npos;) text.erase(at, kOwnPrefix.size());
  if (const size_t gap = text.find("' : "); gap != std::string::npos) text.erase(gap + 1, 1);
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return {line > 0 ? origin(line) : end(), text};
}

}  // namespace hatviz::shade

#include "app/window/finding/fuzzy.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "support/text.hpp"

namespace hatviz::finding {
namespace {

// What each matched letter earns. A run is worth more than initials, and those more than scattered letters.
constexpr int kInRun = 16;
constexpr int kAtWordStart = 12;
constexpr int kScattered = 2;
// What a word of the query earns besides.
constexpr int kAtNameStart = 6;
constexpr int kWholeWord = 8;
constexpr int kInContext = 3;  ///< for each letter
constexpr int kWholeName = 40;
constexpr size_t kMostNameBytes = 160;

bool is_word_byte(char c) {
  return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || static_cast<unsigned char>(c) >= 0x80;
}

bool starts_word(std::string_view text, size_t at) {
  return at == 0 || !is_word_byte(text[at - 1]) || !is_word_byte(text[at]);
}

/// The best way to find the word's letters in order. For each letter in turn, ways[i] is the best match so
/// far that ends at byte i of the name.
std::optional<Match> match_word(std::string_view word, std::string_view name) {
  std::vector<std::optional<Match>> ways(name.size());
  bool is_possible = false;
  for (size_t at = 0; at < name.size(); ++at) {
    if (name[at] != word[0] || !(starts_word(name, at) || name.substr(at).starts_with(word))) continue;
    ways[at] = Match{(starts_word(name, at) ? kAtWordStart : 0) + (at == 0 ? kAtNameStart : 0), {at}};
    is_possible = true;
  }
  for (size_t letter = 1; letter < word.size() && std::exchange(is_possible, false); ++letter) {
    std::vector<std::optional<Match>> longer(name.size());
    const Match* best = nullptr;  // of those that end before the byte before
    bool is_same_word = false;
    for (size_t at = 1; at < name.size(); ++at) {
      const std::optional<Match>& adjacent = ways[at - 1];
      is_same_word &= !starts_word(name, at);
      if (name[at] == word[letter]) {
        const auto extend = [&](const Match& from, int earned) {
          if (longer[at] && longer[at]->score >= from.score + earned) return;
          longer[at] = Match{from.score + earned, from.letters};
          longer[at]->letters.push_back(at);
          is_possible = true;
        };
        if (adjacent) extend(*adjacent, kInRun);
        // A letter never lands in the middle of a later word: nearly every long name would fit.
        if (best != nullptr && starts_word(name, at)) extend(*best, kAtWordStart);
        if (best != nullptr && is_same_word) extend(*best, kScattered);
      }
      if (adjacent && (best == nullptr || adjacent->score >= best->score)) {
        best = &*adjacent;
        is_same_word = !starts_word(name, at);
      }
    }
    ways = std::move(longer);
  }
  std::optional<Match> found;
  for (std::optional<Match>& way : ways) {
    if (!way || way->letters.size() < word.size()) continue;
    const size_t start = way->letters.front();
    const size_t end = way->letters.back() + 1;
    if (end - start == word.size() && starts_word(name, start) &&
        (end == name.size() || starts_word(name, end)))
      way->score += kWholeWord;
    if (!found || way->score > found->score) found = std::move(way);
  }
  return found;
}

bool begins_a_word_of(std::string_view word, std::string_view text) {
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if (starts_word(text, at)) return true;
  }
  return false;
}

}  // namespace

std::optional<Match> fuzzy_match(std::string_view query, std::string_view name, std::string_view context) {
  const std::vector<std::string> words = split(to_lower(query), ' ');
  const std::string lower = to_lower(name.substr(0, kMostNameBytes));
  Match whole;
  for (const std::string& word : words) {
    if (const auto match = match_word(word, lower)) {
      whole.score += match->score;
      whole.letters.insert(whole.letters.end(), match->letters.begin(), match->letters.end());
    } else if (begins_a_word_of(word, to_lower(context))) {
      whole.score += kInContext * static_cast<int>(word.size());
    } else {
      return std::nullopt;
    }
  }
  if (words.empty()) return whole;
  std::ranges::sort(whole.letters);
  whole.letters.erase(std::unique(whole.letters.begin(), whole.letters.end()), whole.letters.end());
  if (join(words, " ") == lower) whole.score += kWholeName;
  whole.score -= static_cast<int>(lower.size() / 8);  // of two that fit alike, the shorter is meant
  return whole;
}

}  // namespace hatviz::finding

// How well a few typed letters fit a name.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace hatviz::finding {

struct Match {
  int score = 0;                  ///< higher is better
  std::vector<size_t> letters{};  ///< the offsets of the name's bytes that matched, in order
};

/// Each word of the query, in any order and letter case, must be a part of the name, or abbreviate it from
/// the start of one of its words ("plt", "sv" for "Seahorse valley"), or else begin a word of the `context`.
/// An empty query fits everything equally.
std::optional<Match> fuzzy_match(std::string_view query, std::string_view name,
                                 std::string_view context = {});

}  // namespace hatviz::finding

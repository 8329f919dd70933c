// Numbers kept as decimal text, for coordinates with more digits than a double holds.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hatviz::decimal {

constexpr size_t kMostCharacters = 100'000;

/// The nearest double, if the text is a plain decimal number such as -1.25, .5 or 3E+100.
/// What is too large gives an infinity.
std::optional<double> to_double(std::string_view text);

/// text + offset, exact to `places` decimal places or to as many as the text had.
std::string add(std::string_view text, double offset, int places);

/// a − b, rounded only after subtracting.
double difference(std::string_view a, std::string_view b);

}  // namespace hatviz::decimal

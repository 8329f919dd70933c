#include "app/examples/decimal.hpp"

#include <mpfr.h>

#include <algorithm>
#include <cctype>
#include <memory>

#include "support/text.hpp"

namespace hatviz::decimal {
namespace {

constexpr mpfr_prec_t kBitsPerDigit = 4;
constexpr mpfr_prec_t kSpareBits = 128;

class Number {
 public:
  Number(std::string_view text, size_t digits) {
    mpfr_init2(value_, kBitsPerDigit * static_cast<mpfr_prec_t>(digits) + kSpareBits);
    mpfr_set_str(value_, std::string(text).c_str(), 10, MPFR_RNDN);
  }
  Number(const Number&) = delete;
  Number& operator=(const Number&) = delete;
  ~Number() {
    mpfr_clear(value_);
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);  // which would otherwise outlive this thread
  }

  mpfr_ptr get() { return value_; }

 private:
  mpfr_t value_;
};

/// The decimal places that writing the number out in full takes; nothing if it is not a number.
std::optional<int64_t> count_places(std::string_view text) {
  const auto skip = [&](std::string_view any_of) {
    const bool found = !text.empty() && any_of.find(text.front()) != std::string_view::npos;
    if (found) text.remove_prefix(1);
    return found;
  };
  const auto skip_digits = [&] {
    int64_t count = 0;
    while (skip("0123456789")) ++count;
    return count;
  };
  skip("+-");
  const int64_t whole = skip_digits();
  const int64_t places = skip(".") ? skip_digits() : 0;
  if (whole + places == 0) return std::nullopt;
  if (!skip("eE")) return text.empty() ? std::optional(places) : std::nullopt;
  const std::string_view exponent = text;
  skip("+-");
  constexpr int64_t kMostExponentDigits = 8;
  const int64_t exponent_digits = skip_digits();
  if (exponent_digits == 0 || exponent_digits > kMostExponentDigits || !text.empty()) return std::nullopt;
  return places - parse_integer(exponent).value_or(0);
}

}  // namespace

std::optional<double> to_double(std::string_view text) {
  if (text.size() > kMostCharacters || !count_places(text)) return std::nullopt;
  if (const auto value = parse_real(text)) return value;
  return mpfr_get_d(Number(text, 0).get(), MPFR_RNDN);  // beyond a double's exponents
}

std::string add(std::string_view text, double offset, int places) {
  if (offset == 0) return std::string(text);
  constexpr int64_t kMostPlaces = kMostCharacters - 100;
  places = static_cast<int>(std::clamp<int64_t>(count_places(text).value_or(0), places, kMostPlaces));
  Number sum(text, static_cast<size_t>(places));
  mpfr_add_d(sum.get(), sum.get(), offset, MPFR_RNDN);
  char* printed = nullptr;
  mpfr_asprintf(&printed, "%.*RNf", places, sum.get());
  std::string result = std::unique_ptr<char, void (*)(char*)>(printed, mpfr_free_str).get();
  if (places > 0) {
    result.erase(result.find_last_not_of('0') + 1);
    if (result.back() == '.') result.pop_back();
  }
  return result == "-0" ? "0" : result;
}

double difference(std::string_view a, std::string_view b) {
  const size_t digits = std::max(a.size(), b.size());
  Number result(a, digits);
  mpfr_sub(result.get(), result.get(), Number(b, digits).get(), MPFR_RNDN);
  return mpfr_get_d(result.get(), MPFR_RNDN);
}

}  // namespace hatviz::decimal

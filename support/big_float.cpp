#include "support/big_float.hpp"

#include <memory>

namespace hatviz {
namespace {

std::string printed(const char* format, int digits, mpfr_srcptr value) {
  char* text = nullptr;
  if (mpfr_asprintf(&text, format, digits, value) < 0) throw std::bad_alloc();
  return std::unique_ptr<char, void (*)(char*)>(text, mpfr_free_str).get();
}

}  // namespace

BigFloat::BigFloat(int64_t bits, std::string_view text) {
  mpfr_init2(value_, bits);
  mpfr_set_str(value_, std::string(text).c_str(), 10, MPFR_RNDN);
}

BigFloat::~BigFloat() {
  mpfr_clear(value_);
  mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);  // which would otherwise outlive this thread
}

Wide BigFloat::wide() const {
  long exponent = 0;
  const double mantissa = mpfr_get_d_2exp(&exponent, value_, MPFR_RNDN);
  return std::isfinite(mantissa) ? Wide::of(mantissa, 0, exponent) : Wide{1, 0, -Wide::kZeroExponent};
}

void BigFloat::add(Wide offset) {
  BigFloat step(53);
  mpfr_set_d(step, offset.x, MPFR_RNDN);
  mpfr_mul_2si(step, step, offset.e, MPFR_RNDN);
  mpfr_add(value_, value_, step, MPFR_RNDN);
}

std::string BigFloat::fixed(int places) const {
  std::string text = printed("%.*RNf", places, value_);
  if (places > 0) {
    text.erase(text.find_last_not_of('0') + 1);
    if (text.back() == '.') text.pop_back();
  }
  return text == "-0" ? "0" : text;
}

std::string BigFloat::significant(int digits) const {
  return printed("%.*RNg", digits, value_);
}

}  // namespace hatviz

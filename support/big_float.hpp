// An MPFR number with an owner.
#pragma once

#include <mpfr.h>

#include <string>

#include "support/wide.hpp"

namespace hatviz {

class BigFloat {
 public:
  /// The text is a decimal number.
  explicit BigFloat(int64_t bits, std::string_view text = "0");
  BigFloat(const BigFloat&) = delete;
  BigFloat& operator=(const BigFloat&) = delete;
  ~BigFloat();

  operator mpfr_ptr() { return value_; }  // NOLINT(google-explicit-constructor): MPFR's calls take these
  operator mpfr_srcptr() const { return value_; }  // NOLINT(google-explicit-constructor)

  Wide wide() const;
  /// Of a Wide, the real part.
  void add(Wide offset);
  /// Rounded to so many decimal places, without trailing zeros.
  std::string fixed(int places) const;
  /// "1.25e+1000", without trailing zeros.
  std::string significant(int digits) const;

 private:
  mpfr_t value_;
};

inline Wide to_wide(const BigFloat& re, const BigFloat& im) {
  const Wide upright = im.wide();
  return re.wide() + Wide{0, upright.x, upright.e};
}

}  // namespace hatviz

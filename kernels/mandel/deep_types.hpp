// deep_layout.h for the host, once for each mantissa.
#pragma once

#include <type_traits>

#include "kernels/mandel/layout.h"
#include "support/wide.hpp"

namespace hatviz::mandel {

// NOLINTBEGIN(readability-duplicate-include)
struct InFloat {
  using REAL = float;
  static constexpr int kPlain = MANDEL_PLAIN_FLOAT;
#include "kernels/mandel/deep_layout.h"
};

struct InDouble {
  using REAL = double;
  static constexpr int kPlain = MANDEL_PLAIN_DOUBLE;
#include "kernels/mandel/deep_layout.h"
};
// NOLINTEND(readability-duplicate-include)

static_assert(MANDEL_ZERO_EXPONENT == Wide::kZeroExponent);

template <class In>
typename In::Scaled to_scaled(Wide value) {
  using Real = typename In::REAL;
  const bool is_plain = value.e >= -In::kPlain && value.e <= In::kPlain;
  const double factor = is_plain ? power_of_two(value.e) : 1;
  return {static_cast<Real>(value.x * factor), static_cast<Real>(value.y * factor),
          is_plain ? 0 : static_cast<int>(std::min(value.e, -Wide::kZeroExponent))};
}

inline Wide to_wide(const InDouble::Scaled& value) {
  return Wide::of(value.x, value.y, value.e);
}

}  // namespace hatviz::mandel

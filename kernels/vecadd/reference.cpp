#include "kernels/vecadd/vecadd.hpp"

namespace hatviz::vecadd {

compute::Sequential reference(std::span<const float> a, std::span<const float> b, std::span<double> c) {
  constexpr size_t kPiece = 1 << 16;
  return {divide_up(c.size(), kPiece), [=](size_t piece) {
            for (size_t i = piece * kPiece; i < std::min(c.size(), (piece + 1) * kPiece); ++i)
              c[i] = static_cast<double>(a[i]) + b[i];
          }};
}

}  // namespace hatviz::vecadd

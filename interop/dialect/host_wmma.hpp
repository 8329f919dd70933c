// Half precision and tensor cores for the host compiler: what the kernels use of cuda_fp16.h and mma.h.
#pragma once

#include <bit>
#include <cmath>
#include <type_traits>

#include "interop/dialect/host_thread.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): these names are CUDA's
namespace hatviz::host::dialect {

struct half {
  unsigned short bits;
};

inline half __ushort_as_half(unsigned short bits) {
  return {bits};
}
inline unsigned short __half_as_ushort(half value) {
  return value.bits;
}

inline float __half2float(half value) {
  const unsigned shifted = (value.bits & 0x7FFFU) << 13;
  const float size = shifted >= 0x7C00U << 13 ? std::bit_cast<float>(shifted | 0x7F800000U)
                                              : std::bit_cast<float>(shifted) * 0x1p112F;
  return std::bit_cast<float>(std::bit_cast<unsigned>(size) | (value.bits & 0x8000U) << 16);
}

/// To the nearest, and a tie to the even one.
inline half __float2half(float value) {
  const float size = std::fabs(value);
  const auto bits = std::bit_cast<unsigned>(size);
  const unsigned rounded = std::isnan(size)  ? 0x7E00U
                           : size >= 65520   ? 0x7C00U
                           : size < 0x1p-14F ? static_cast<unsigned>(std::rint(size * 0x1p24F))
                                             : ((bits + 0xFFF + (bits >> 13 & 1)) >> 13) - (112U << 10);
  return {static_cast<unsigned short>(rounded | (std::signbit(value) ? 0x8000U : 0))};
}

/// 16×16×16 only, from half to float. A lane holds the operands of its own eight sums. CUDA does not say
/// which those are, so the choice here is unlike any GPU's, and a kernel that assumes one goes wrong. Loads
/// and stores do not wait for the other lanes, which exposes a missing __syncwarp().
namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major };

template <class Use, int M, int N, int K, class T, class Layout = void>
struct fragment {
  static_assert(M == 16 && N == 16 && K == 16);
  static_assert(std::is_same_v<T, std::conditional_t<std::is_same_v<Use, accumulator>, float, half>>);
  static constexpr int num_elements = std::is_same_v<Use, accumulator> ? 8
                                      : std::is_same_v<Use, matrix_a>  ? 2 * 16
                                                                       : 4 * 16;
  float x[num_elements];
};
using Sums = fragment<accumulator, 16, 16, 16, float>;

/// A lane's sums lie in two rows and four columns.
inline unsigned own_row(unsigned which) {
  return thread.lane() % 8 * 2 + which;
}
inline unsigned own_column(unsigned which) {
  return thread.lane() / 8 + 4 * which;
}

template <class T>
void require_aligned(const T* tile, unsigned stride) {
  if (reinterpret_cast<uintptr_t>(tile) % 32 != 0 || stride * sizeof(T) % 16 != 0)
    thread.scheduler->fail("gives WMMA a tile that is not aligned to 32 bytes, or rows that are not to 16");
}

inline void fill_fragment(Sums& sums, float value) {
  for (float& sum : sums.x) sum = value;
}

template <class Use, class Layout>
void load_matrix_sync(fragment<Use, 16, 16, 16, half, Layout>& operand, const half* tile, unsigned stride) {
  require_aligned(tile, stride);
  constexpr bool kIsA = std::is_same_v<Use, matrix_a>;
  constexpr bool kSumsAlongMemory = kIsA == std::is_same_v<Layout, row_major>;
  for (unsigned i = 0; i < sizeof operand.x / sizeof(float); ++i) {
    const unsigned line = kIsA ? own_row(i / 16) : own_column(i / 16);
    operand.x[i] = __half2float(tile[kSumsAlongMemory ? line * stride + i % 16 : i % 16 * stride + line]);
  }
}

inline void load_matrix_sync(Sums& sums, const float* tile, unsigned stride, layout_t /*layout*/) {
  require_aligned(tile, stride);
  for (unsigned i = 0; i < 8; ++i) sums.x[i] = tile[own_row(i % 2) * stride + own_column(i / 2)];
}

inline void store_matrix_sync(float* tile, const Sums& sums, unsigned stride, layout_t /*layout*/) {
  require_aligned(tile, stride);
  for (unsigned i = 0; i < 8; ++i) tile[own_row(i % 2) * stride + own_column(i / 2)] = sums.x[i];
}

template <class A, class B>
void mma_sync(Sums& result, const A& a, const B& b, const Sums& start) {
  if (thread.scheduler->ballot(~0U, true) != ~0U) thread.scheduler->fail("uses WMMA without its whole warp");
  for (unsigned i = 0; i < 8; ++i) {
    float sum = 0;
    for (unsigned k = 0; k < 16; ++k) sum += a.x[i % 2 * 16 + k] * b.x[i / 2 * 16 + k];
    result.x[i] = start.x[i] + sum;
  }
}

}  // namespace nvcuda::wmma
}  // namespace hatviz::host::dialect
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

// The Fourier transforms on the CPU. A vector holds only real or only imaginary parts, so complex arithmetic
// needs no shuffles.
#include <hwy/aligned_allocator.h>

#include <bit>

#include "kernels/fourier/fourier.hpp"
#include "kernels/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/fourier/fourier_simd.cpp"
// clang-format off: the first includes this file again for each instruction set
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "kernels/compute/tile-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace hatviz::fourier::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// No wider than the radix, so that a vector never straddles two strides.
constexpr hn::CappedTag<float, 8> kFloats;
constexpr size_t kLanes = hn::MaxLanes(kFloats);
using Floats = hn::Vec<decltype(kFloats)>;

struct Points {
  Floats re;
  Floats im;
};

HWY_INLINE Points operator+(Points a, Points b) {
  return {a.re + b.re, a.im + b.im};
}
HWY_INLINE Points operator-(Points a, Points b) {
  return {a.re - b.re, a.im - b.im};
}
HWY_INLINE Points operator*(Points a, Points b) {
  return {hn::NegMulAdd(a.im, b.im, a.re * b.re), hn::MulAdd(a.re, b.im, a.im * b.re)};
}
/// a − i·b, and a + i·b.
HWY_INLINE Points minus_i(Points a, Points b) {
  return {a.re + b.im, a.im - b.re};
}
HWY_INLINE Points plus_i(Points a, Points b) {
  return {a.re - b.im, a.im + b.re};
}

/// Calls put(r, X[r]) for the transform of get(0) … get(Radix − 1).
template <size_t Radix, class Get, class Put>
HWY_INLINE void butterfly(const Get& get, const Put& put) {
  if constexpr (Radix == 2) {
    const Points a = get(0);
    const Points b = get(1);
    put(0, a + b);
    put(1, a - b);
  } else if constexpr (Radix == 4) {
    const Points a = get(0);
    const Points c = get(2);
    const Points b = get(1);
    const Points d = get(3);
    put(0, (a + c) + (b + d));
    put(2, (a + c) - (b + d));
    put(1, minus_i(a - c, b - d));
    put(3, plus_i(a - c, b - d));
  } else {
    Points sums[4];
    Points differences[4];
#pragma GCC unroll 4
    for (size_t r = 0; r < 4; ++r) {
      const Points a = get(r);
      const Points b = get(r + 4);
      sums[r] = a + b;
      differences[r] = a - b;
    }
    put(0, (sums[0] + sums[2]) + (sums[1] + sums[3]));
    put(4, (sums[0] + sums[2]) - (sums[1] + sums[3]));
    put(2, minus_i(sums[0] - sums[2], sums[1] - sums[3]));
    put(6, plus_i(sums[0] - sums[2], sums[1] - sums[3]));
    // The odd results turn by eighths of a circle, (±1 − i)/√2. The √2 waits for a multiply-add.
    const Floats root = hn::Set(kFloats, 0.70710678118654752F);
    const auto put_pair = [&](size_t r, Points base, Points turned) HWY_ATTR {
      put(r, {hn::MulAdd(root, turned.re, base.re), hn::MulAdd(root, turned.im, base.im)});
      put(r + 4, {hn::NegMulAdd(root, turned.re, base.re), hn::NegMulAdd(root, turned.im, base.im)});
    };
    const Points apart = differences[1] - differences[3];
    const Points together = differences[1] + differences[3];
    put_pair(1, minus_i(differences[0], differences[2]), minus_i(apart, together));
    put_pair(3, plus_i(differences[0], differences[2]),
             {together.im - apart.re, hn::Neg(together.re) - apart.im});
  }
}

/// Lane l of vector r becomes point 8·l + r, in the layout of the later passes.
HWY_INLINE void store_transposed(const Floats* v, float* to) {
#if HWY_TARGET == HWY_SCALAR
  for (size_t r = 0; r < 8; ++r) to[2 * r] = hn::GetLane(v[r]);
#else
  const hn::Repartition<double, decltype(kFloats)> pairs;
  Floats rows[8];  // transposed in squares of four
#pragma GCC unroll 2
  for (size_t r = 0; r < 8; r += 4) {
    const auto low01 = hn::BitCast(pairs, hn::InterleaveLower(kFloats, v[r], v[r + 1]));
    const auto high01 = hn::BitCast(pairs, hn::InterleaveUpper(kFloats, v[r], v[r + 1]));
    const auto low23 = hn::BitCast(pairs, hn::InterleaveLower(kFloats, v[r + 2], v[r + 3]));
    const auto high23 = hn::BitCast(pairs, hn::InterleaveUpper(kFloats, v[r + 2], v[r + 3]));
    rows[r] = hn::BitCast(kFloats, hn::InterleaveLower(pairs, low01, low23));
    rows[r + 1] = hn::BitCast(kFloats, hn::InterleaveUpper(pairs, low01, low23));
    rows[r + 2] = hn::BitCast(kFloats, hn::InterleaveLower(pairs, high01, high23));
    rows[r + 3] = hn::BitCast(kFloats, hn::InterleaveUpper(pairs, high01, high23));
  }
#pragma GCC unroll 4
  for (size_t l = 0; l < 4; ++l) {
    if constexpr (kLanes == 8) {
      hn::Store(hn::ConcatLowerLower(kFloats, rows[l + 4], rows[l]), kFloats, to + 16 * l);
      hn::Store(hn::ConcatUpperUpper(kFloats, rows[l + 4], rows[l]), kFloats, to + 16 * (l + 4));
    } else {
      hn::Store(rows[l], kFloats, to + 16 * l);
      hn::Store(rows[l + 4], kFloats, to + 16 * l + 8);
    }
  }
#endif
}

/// Some butterflies of one pass, numbered j as in layout.h.
struct Share {
  size_t n;
  size_t stride;
  size_t first;
  size_t end;
};

/// With a stride of 1, each lane has factors of its own, and its eight results lie side by side.
HWY_FLATTEN void first_pass(Share share, const float* roots, const float* HWY_RESTRICT in,
                            float* HWY_RESTRICT out) {
  for (size_t j = share.first; j < share.end; j += kLanes) {
    const float* factors = roots + j / 8 * 112 + j % 8;
    Floats re[8];
    Floats im[8];
    butterfly<8>(
        [&](size_t r) HWY_ATTR {
          Points point;
          hn::LoadInterleaved2(kFloats, in + 2 * j + r * (share.n / 4), point.re, point.im);
          return point;
        },
        [&](size_t r, Points point) HWY_ATTR {
          if (r > 0)
            point = point *
                    Points{hn::Load(kFloats, factors + 16 * r - 16), hn::Load(kFloats, factors + 16 * r - 8)};
          re[r] = point.re;
          im[r] = point.im;
        });
    store_transposed(re, out + 16 * j);
    store_transposed(im, out + 16 * j + kLanes);
  }
}

// From the second pass on the stride is at least a vector long, so all lanes share their factors, and the
// vector code is just the scalar code. Between passes, a vector of real parts is followed by its imaginary
// parts, which makes one cache line. The last pass has no factors, and interleaves the parts again.
template <size_t Radix, bool IsLast>
HWY_FLATTEN void later_pass(Share share, const float* roots, const float* HWY_RESTRICT in,
                            float* HWY_RESTRICT out) {
  const size_t span = 2 * share.n / Radix;
  const int log_stride = std::countr_zero(share.stride);
  for (size_t j = share.first; j < share.end; j += kLanes) {
    const size_t p = j & ~(share.stride - 1);
    const float* factors = roots + 14 * (j >> log_stride);
    float* to = out + 2 * (p * Radix + j - p);
    butterfly<Radix>(
        [&](size_t r) HWY_ATTR {
          const float* from = in + 2 * j + r * span;
          return Points{hn::Load(kFloats, from), hn::Load(kFloats, from + kLanes)};
        },
        [&](size_t r, Points point) HWY_ATTR {
          float* place = to + 2 * r * share.stride;
          if (IsLast) return hn::StoreInterleaved2(point.re, point.im, kFloats, place);
          if (r > 0)
            point =
                point * Points{hn::Set(kFloats, factors[2 * r - 2]), hn::Set(kFloats, factors[2 * r - 1])};
          hn::Store(point.re, kFloats, place);
          hn::Store(point.im, kFloats, place + kLanes);
        });
  }
}

/// Part `part` of `parts` of one pass. The passes go from `in` to `out` and `spare` in turn.
void run_pass(size_t n, int pass, size_t part, size_t parts, const float* roots, const float* in,
              float* spare, float* out) {
  const int passes = divide_up(std::countr_zero(n), 3);
  const size_t stride = size_t{1} << 3 * pass;
  const size_t radix = std::min<size_t>(8, n / stride);
  const Share share{n, stride, n / radix / parts * part, n / radix / parts * (part + 1)};
  const bool lands_in_out = (passes - pass) % 2 == 1;
  float* to = lands_in_out ? out : spare;
  if (pass == 0) return first_pass(share, roots, in, to);
  const auto run = pass + 1 < passes ? later_pass<8, false>
                   : radix == 8      ? later_pass<8, true>
                   : radix == 4      ? later_pass<4, true>
                                     : later_pass<2, true>;
  run(share, roots + 2 * (n - n / stride), lands_in_out ? spare : out, to);
}

void add_fft(compute::Schedule& schedule, Shape shape, const DeviceSpan& roots, const DeviceSpan& in,
             const DeviceSpan& spare, const DeviceSpan& out) {
  constexpr size_t kPointsInTask = 16384;
  const size_t n = shape.n;
  const int passes = divide_up(std::countr_zero(n), 3);
  const double pass_cost = 0.5 * static_cast<double>(shape.points());
  if (fits_one_core(shape.n)) {
    const size_t rows = divide_up(kPointsInTask, n);
    schedule.add_tasks(
        "fft_simd", divide_up<size_t>(shape.batch, rows), passes * pass_cost,
        [&, shape, n, rows, passes](size_t task) {
          thread_local const auto own_spare = hwy::AllocateAligned<float>(2 * 32768);
          for (size_t row = task * rows; row < std::min<size_t>((task + 1) * rows, shape.batch); ++row) {
            for (int pass = 0; pass < passes; ++pass)
              run_pass(n, pass, 0, 1, roots.host_pointer<float>(), in.host_pointer<float>() + 2 * n * row,
                       own_spare.get(), out.host_pointer<float>() + 2 * n * row);
          }
        });
    return;
  }
  const size_t parts = n / kPointsInTask;
  for (int pass = 0; pass < passes; ++pass) {
    schedule.add_tasks("fft_simd_pass", shape.batch * parts, pass_cost, [&, n, parts, pass](size_t task) {
      const size_t start = task / parts * 2 * n;
      run_pass(n, pass, task % parts, parts, roots.host_pointer<float>(), in.host_pointer<float>() + start,
               spare.host_pointer<float>() + start, out.host_pointer<float>() + start);
    });
  }
}

constexpr size_t kFrequencies = 2 * hn::MaxLanes(hn::ScalableTag<float>());

// The direct sum, as dft_blocked does it, for two vectors of frequencies. A run of terms is then a small
// matrix product: its real and imaginary parts times those of the nearby roots.
void sum_frequencies(size_t n, size_t first, const float* roots, const float* in, float* out) {
  constexpr size_t kRun = 128;
  const hn::ScalableTag<float> floats;
  HWY_ALIGN float near[kRun][2][kFrequencies];
  size_t leaps[kFrequencies];
  for (size_t lane = 0; lane < kFrequencies; ++lane) {
    const size_t k = (first + lane) % n;
    size_t turn = 0;
    for (size_t j = 0; j < std::min(kRun, n); ++j, turn = turn + k < n ? turn + k : turn + k - n) {
      near[j][0][lane] = roots[2 * turn];
      near[j][1][lane] = roots[2 * turn + 1];
    }
    leaps[lane] = turn;
  }
  size_t turns[kFrequencies] = {};
  HWY_ALIGN float sums[2][kFrequencies] = {};
  for (size_t start = 0; start < n; start += kRun) {
    HWY_ALIGN float far[2][kFrequencies];
    for (size_t lane = 0; lane < kFrequencies; ++lane) {
      far[0][lane] = roots[2 * turns[lane]];
      far[1][lane] = roots[2 * turns[lane] + 1];
      turns[lane] += leaps[lane] - (turns[lane] + leaps[lane] < n ? 0 : n);
    }
    HWY_ALIGN float parts[2][2 * kFrequencies];
    compute::HWY_NAMESPACE::multiply_tile<2, 4>({in + 2 * start, 1, 2}, near[0][0], std::min(kRun, n - start),
                                                [&](size_t r, size_t v, auto sum) HWY_ATTR {
                                                  hn::Store(sum, floats, parts[r] + v * kFrequencies / 2);
                                                });
    for (size_t lane = 0; lane < kFrequencies; ++lane) {
      const float re = parts[0][lane] - parts[1][kFrequencies + lane];
      const float im = parts[0][kFrequencies + lane] + parts[1][lane];
      sums[0][lane] += re * far[0][lane] - im * far[1][lane];
      sums[1][lane] += re * far[1][lane] + im * far[0][lane];
    }
  }
  for (size_t lane = 0; lane < std::min(kFrequencies, n - first); ++lane) {
    out[2 * (first + lane)] = sums[0][lane];
    out[2 * (first + lane) + 1] = sums[1][lane];
  }
}

void add_dft(compute::Schedule& schedule, Shape shape, const DeviceSpan& roots, const DeviceSpan& in,
             const DeviceSpan& out) {
  const size_t n = shape.n;
  const size_t groups = divide_up(n, kFrequencies);
  schedule.add_tasks("dft_simd", shape.batch * groups,
                     3.0 * static_cast<double>(shape.points()) * shape.n / kFrequencies,
                     [&, n, groups](size_t task) {
                       const size_t start = task / groups * 2 * n;
                       sum_frequencies(n, task % groups * kFrequencies, roots.host_pointer<float>(),
                                       in.host_pointer<float>() + start, out.host_pointer<float>() + start);
                     });
}

}  // namespace hatviz::fourier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hatviz::fourier {

HWY_EXPORT(add_dft);
HWY_EXPORT(add_fft);

void dft_simd(compute::Schedule& schedule, Shape shape, const DeviceSpan& roots, const DeviceSpan& in,
              const DeviceSpan& out) {
  HWY_DYNAMIC_DISPATCH(add_dft)(schedule, shape, roots, in, out);
}

void fft_simd(compute::Schedule& schedule, Shape shape, const DeviceSpan& roots, const DeviceSpan& in,
              const DeviceSpan& spare, const DeviceSpan& out) {
  HWY_DYNAMIC_DISPATCH(add_fft)(schedule, shape, roots, in, spare, out);
}

}  // namespace hatviz::fourier
#endif

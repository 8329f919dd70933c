// The fast Fourier transform in registers, with shared memory only to exchange points. layout.h defines a
// pass.
#include "kernels/fourier/butterfly.h"
#include "kernels/fourier/layout.h"

/// Spreads every stride at which threads meet over the banks. For a and b with no bit in common,
/// spread(a + b) is spread(a) ^ spread(b).
static inline __device__ unsigned spread(unsigned i) {
  return i ^ (i >> 4 & 15) ^ (i >> 8 & 15);
}

/// Transforms of `radix` points, interleaved in the 16.
static __forceinline__ __device__ void small_butterflies(float2* v, unsigned radix) {
#pragma unroll
  for (unsigned first = 0; first < 16 / radix; ++first) {
    float2 points[8];
#pragma unroll
    for (unsigned r = 0; r < radix; ++r) points[r] = v[first + r * (16 / radix)];
    butterfly(points, radix);
#pragma unroll
    for (unsigned r = 0; r < radix; ++r) v[first + r * (16 / radix)] = points[r];
  }
}

/// As four by four.
static __forceinline__ __device__ void butterfly16(float2* v) {
  const float cosines[10] = {
      1, 0.92387953251128676F, 0.70710678118654752F, 0.38268343236508977F, 0, 0, -0.70710678118654752F, 0,
      0, -0.92387953251128676F};
  const float sines[10] = {
      0, 0.38268343236508977F, 0.70710678118654752F, 0.92387953251128676F, 1, 0, 0.70710678118654752F, 0,
      0, -0.38268343236508977F};
  small_butterflies(v, 4);
  float2 turned[16];
#pragma unroll
  for (unsigned e = 0; e < 16; ++e) {
    const unsigned angle = e / 4 * (e % 4);
    turned[e % 4 * 4 + e / 4] = angle == 0 ? v[e] : times(v[e], complex_of(cosines[angle], -sines[angle]));
  }
  small_butterflies(turned, 4);
#pragma unroll
  for (unsigned e = 0; e < 16; ++e) v[e] = turned[e];
}

/// Multiplies point e by root e·step. Looking up all 15 would cost more than making 11 of them.
static __forceinline__ __device__ void twiddle(float2* v, GLOBAL const float2* roots, unsigned step) {
  float2 powers[16];
#pragma unroll
  for (unsigned e = 1; e < 16; ++e) {
    const unsigned rest = e & (e - 1);
    powers[e] = rest == 0 ? roots[e * step] : times(powers[rest], powers[e - rest]);
    v[e] = times(v[e], powers[e]);
  }
}

/// A thread holds points j + e·size/16 of the block's transform t.
struct Seat {
  unsigned t;
  unsigned j;
};

/// Seats neighbouring threads at neighbours in global memory.
static inline __device__ struct Seat seat_of(unsigned log_size, bool points_are_adjacent) {
  const unsigned log_count = FFT_LOG_BLOCK - log_size;
  const struct Seat along = {threadIdx.x >> (log_size - 4), threadIdx.x & ((1U << (log_size - 4)) - 1)};
  const struct Seat across = {threadIdx.x & ((1U << log_count) - 1), threadIdx.x >> log_count};
  return points_are_adjacent ? along : across;
}

// The idea: a thread keeps 16 points in registers, from the load to the store. A transform of 4096 is then
// three butterflies with two exchanges between them, which is so little that only global memory is left to
// wait for. The pass's radix is at least 32.
KERNEL void fft_radix16(GLOBAL float2* __restrict__ out, GLOBAL const float2* __restrict__ in,
                        GLOBAL const float2* __restrict__ roots, struct FftPass pass, unsigned first) {
  __shared__ float2 exchange[1U << FFT_LOG_BLOCK];
  const unsigned log_size = pass.log_radix;
  const unsigned log_gap = log_size - 4;
  const unsigned log_span = pass.log_n - log_size;
  const unsigned block_start = (first + blockIdx.x) << (FFT_LOG_BLOCK - log_size);
  const unsigned last = (pass.batch << log_span) - 1;
  struct Seat seat = seat_of(log_size, log_span == 0);
  const unsigned source = min(block_start + seat.t, last);
  in += (source >> log_span << pass.log_n) + (source & ((1U << log_span) - 1)) + (seat.j << log_span);
  float2 v[16];
#pragma unroll
  for (unsigned e = 0; e < 16; ++e) v[e] = in[e << (log_gap + log_span)];

  unsigned done = 0;
  for (; done < log_gap; done += 4) {
    const unsigned p = seat.j >> done << done;
    butterfly16(v);
    twiddle(v, roots, p << log_span);
    const unsigned to = spread((seat.t << log_size) + (p << 4) + (seat.j - p));
    __syncthreads();
#pragma unroll
    for (unsigned e = 0; e < 16; ++e) exchange[to ^ spread(e << done)] = v[e];
    __syncthreads();
    seat = seat_of(log_size, pass.log_stride == 0);
    const unsigned from = spread((seat.t << log_size) + seat.j);
#pragma unroll
    for (unsigned e = 0; e < 16; ++e) v[e] = exchange[from ^ spread(e << log_gap)];
  }
  if (log_size - done == 4) butterfly16(v);
  if (log_size - done == 3) small_butterflies(v, 8);
  if (log_size - done == 2) small_butterflies(v, 4);
  if (log_size - done == 1) small_butterflies(v, 2);

  const unsigned i = block_start + seat.t;
  if (i > last) return;
  const unsigned j = i & ((1U << log_span) - 1);
  const unsigned p = j >> pass.log_stride << pass.log_stride;
  if (p != 0) {
    const float2 common = roots[p * seat.j];
    twiddle(v, roots, p << log_gap);
#pragma unroll
    for (unsigned e = 0; e < 16; ++e) v[e] = times(v[e], common);
  }
  out += (i >> log_span << pass.log_n) + (p << log_size) + (j - p) + (seat.j << pass.log_stride);
#pragma unroll
  for (unsigned e = 0; e < 16; ++e) out[e << (log_gap + pass.log_stride)] = v[e];
}

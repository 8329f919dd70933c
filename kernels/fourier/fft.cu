// The fast Fourier transform through global memory, with a launch for each pass. Every pass reads and writes
// all the data, so the time is the number of passes times the time of a copy. layout.h defines a pass.
#include "kernels/fourier/butterfly.h"
#include "kernels/fourier/layout.h"

/// One thread does one butterfly. Neighbouring threads read neighbouring points.
static inline __device__ void run_pass(GLOBAL float2* out, GLOBAL const float2* in,
                                       GLOBAL const float2* roots, struct FftPass pass, unsigned radix,
                                       unsigned i) {
  const unsigned log_span = pass.log_n - pass.log_radix;
  if (i >> log_span >= pass.batch) return;
  const unsigned start = i >> log_span << pass.log_n;
  const unsigned j = i & ((1U << log_span) - 1);
  const unsigned p = j >> pass.log_stride << pass.log_stride;
  float2 v[8];
#pragma unroll
  for (unsigned r = 0; r < radix; ++r) v[r] = in[start + j + (r << log_span)];
  butterfly(v, radix);
#pragma unroll
  for (unsigned r = 0; r < radix; ++r)
    out[start + p * radix + (j - p) + (r << pass.log_stride)] = times(v[r], roots[p * r]);
}

// Stockham's ordering in radix 2: twelve passes for 4096 points.
KERNEL void fft_radix2(GLOBAL float2* out, GLOBAL const float2* in, GLOBAL const float2* roots,
                       struct FftPass pass, unsigned first) {
  run_pass(out, in, roots, pass, 2, (first + blockIdx.x) * blockDim.x + threadIdx.x);
}

// The idea: a thread holds eight points in registers, and does three passes' work between a read and a write.
// A smaller radix finishes a length that is no power of 8.
KERNEL void fft_radix8(GLOBAL float2* out, GLOBAL const float2* in, GLOBAL const float2* roots,
                       struct FftPass pass, unsigned first) {
  const unsigned i = (first + blockIdx.x) * blockDim.x + threadIdx.x;
  if (pass.log_radix == 3) run_pass(out, in, roots, pass, 8, i);
  if (pass.log_radix == 2) run_pass(out, in, roots, pass, 4, i);
  if (pass.log_radix == 1) run_pass(out, in, roots, pass, 2, i);
  if (pass.log_radix == 0) run_pass(out, in, roots, pass, 1, i);
}

// Bluestein's algorithm takes any length. Since 2jk = j² + k² − (k − j)², a transform is a convolution
// between two multiplications by a chirp, and a convolution may be padded to a power of two. This kernel does
// each of the three multiplications. The inverse transform is the forward one between two conjugations, which
// are the signs.
KERNEL void fft_modulate(GLOBAL float2* out, GLOBAL const float2* in, GLOBAL const float2* factors,
                         unsigned out_length, unsigned in_length, unsigned count, float in_sign,
                         float out_sign, unsigned first) {
  const unsigned i = (first + blockIdx.x) * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const unsigned j = i % out_length;
  float2 product = {0, 0};
  if (j < in_length) {
    const float2 point = in[i / out_length * in_length + j];
    product = times(complex_of(point.x, in_sign * point.y), factors[j]);
  }
  out[i] = complex_of(product.x, out_sign * product.y);
}

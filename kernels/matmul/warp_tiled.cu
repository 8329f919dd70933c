// The matrix product tiled by warps.
#include "kernels/matmul/fours.h"

// C = A · B at the arithmetic units' pace. A block of four warps covers 128×128, a warp a compact 64×64, and
// a thread 8×16. Six 16-byte loads from shared memory feed 128 multiply-adds, and in each a warp asks for so
// few different vectors that they are broadcast in one pass.
//
// Everything is double-buffered. The next tiles are in flight while these are multiplied, and land in a
// second pair of buffers, which also saves a barrier. Likewise the next operands are on their way to a second
// set of registers.
KERNEL void matmul_warps(GLOBAL float* __restrict__ c, GLOBAL const float* __restrict__ a,
                         GLOBAL const float* __restrict__ b, struct MatmulShape shape, unsigned first) {
  __shared__ float4 tiles_a[2][DEPTH * PITCH_A];
  __shared__ float4 tiles_b[2][DEPTH * PITCH_B];
  const unsigned id = threadIdx.y * 32 + threadIdx.x;
  const unsigned top = (first + blockIdx.y) * 128;
  const unsigned left = blockIdx.x * 128;
  const unsigned row = threadIdx.y / 2 * 16 + threadIdx.x / 4;  // both in fours
  const unsigned column = threadIdx.y % 2 * 16 + threadIdx.x % 4;

  // Up to this depth the tiles are whole and aligned, and need no checks.
  const bool is_inside =
      top + 128 <= shape.m && left + 128 <= shape.n && shape.k % 4 == 0 && shape.n % 4 == 0;
  const unsigned whole = is_inside ? shape.k / DEPTH * DEPTH : 0;
  unsigned at_a = (top + id / 2) * shape.k + id % 2 * 4;
  unsigned at_b = id / 32 * shape.n + left + id % 32 * 4;

  float sums[8][16] = {{0}};
  float down[2][8];
  float across[2][16];
  deposit(tiles_a[0], tiles_b[0], fetch(a, b, shape, top, id, 0), id);
  deposit(tiles_a[0], tiles_b[0], fetch(a, b, shape, top, id + 128, 0), id + 128);
  __syncthreads();
  unpack(down[0], tiles_a[0] + row, 2, 8);
  unpack(across[0], tiles_b[0] + column, 4, 4);

  unsigned turn = 0;
  for (unsigned next = DEPTH; next < shape.k + DEPTH; next += DEPTH) {
    struct Share upper;
    struct Share lower;
    at_a += DEPTH;
    at_b += DEPTH * shape.n;
    if (next < whole) {
      upper.a = *(GLOBAL const float4*)(a + at_a);
      lower.a = *(GLOBAL const float4*)(a + (at_a + 64 * shape.k));
      upper.b = *(GLOBAL const float4*)(b + at_b);
      lower.b = *(GLOBAL const float4*)(b + (at_b + 4 * shape.n));
    } else {
      upper = fetch(a, b, shape, top, id, next);
      lower = fetch(a, b, shape, top, id + 128, next);
    }
#pragma unroll
    for (unsigned k = 0; k < DEPTH; ++k) {
      if (k == DEPTH - 1) {
        turn = 1 - turn;
        deposit(tiles_a[turn], tiles_b[turn], upper, id);
        deposit(tiles_a[turn], tiles_b[turn], lower, id + 128);
        __syncthreads();
      }
      unpack(down[1 - k % 2], tiles_a[turn] + (k + 1) % DEPTH * PITCH_A + row, 2, 8);
      unpack(across[1 - k % 2], tiles_b[turn] + (k + 1) % DEPTH * PITCH_B + column, 4, 4);
#pragma unroll
      for (unsigned i = 0; i < 8; ++i) {
#pragma unroll
        for (unsigned j = 0; j < 16; ++j) sums[i][j] += down[k % 2][i] * across[k % 2][j];
      }
    }
  }
#pragma unroll
  for (unsigned i = 0; i < 8; ++i) {
#pragma unroll
    for (unsigned j = 0; j < 16; j += 4)
      store_four(c, shape, top + 4 * row + i / 4 * 32 + i % 4, left + 4 * (column + j), sums[i] + j);
  }
}

// Tiles of 128×8 of A and 8×128 of B, moved 16 bytes at a time. In the portable dialect.
#ifndef HATVIZ_MATMUL_FOURS_H
#define HATVIZ_MATMUL_FOURS_H

#include "kernels/matmul/layout.h"

#define DEPTH 8
#define PITCH_A 33  // in float4s. The spare one spreads the transposing stores over all the banks
#define PITCH_B 32

/// Four neighbours in a row, with 0 past the edge. One load, unless the rows are not aligned.
static __forceinline__ __device__ float4 load_four(GLOBAL const float* matrix, unsigned rows,
                                                   unsigned columns, unsigned row, unsigned column) {
  float4 four = {0, 0, 0, 0};
  if (row >= rows || column >= columns) return four;
  matrix += row * columns + column;
  if (columns % 4 == 0) return *(GLOBAL const float4*)matrix;
  four.x = matrix[0];
  if (column + 1 < columns) four.y = matrix[1];
  if (column + 2 < columns) four.z = matrix[2];
  if (column + 3 < columns) four.w = matrix[3];
  return four;
}

static __forceinline__ __device__ void store_four(GLOBAL float* c, struct MatmulShape shape, unsigned row,
                                                  unsigned column, const float* sums) {
  if (row >= shape.m || column >= shape.n) return;
  c += row * shape.n + column;
  if (shape.n % 4 == 0) {
    const float4 four = {sums[0], sums[1], sums[2], sums[3]};
    *(GLOBAL float4*)c = four;
    return;
  }
#pragma unroll
  for (unsigned j = 0; j < 4; ++j) {
    if (column + j < shape.n) c[j] = sums[j];
  }
}

/// One of 256 shares of the two tiles at depth k, on its way from global to shared memory.
struct Share {
  float4 a;
  float4 b;
};

static __forceinline__ __device__ struct Share fetch(GLOBAL const float* a, GLOBAL const float* b,
                                                     struct MatmulShape shape, unsigned top, unsigned id,
                                                     unsigned k) {
  const struct Share share = {load_four(a, shape.m, shape.k, top + id / 2, k + id % 2 * 4),
                              load_four(b, shape.k, shape.n, k + id / 32, blockIdx.x * 128 + id % 32 * 4)};
  return share;
}

/// A's tile is transposed, so that four of its rows come in one load.
static __forceinline__ __device__ void deposit(LOCAL float4* tile_a, LOCAL float4* tile_b, struct Share share,
                                               unsigned id) {
  LOCAL float* column = (LOCAL float*)(tile_a + id % 2 * 4 * PITCH_A) + id / 2;
  column[0] = share.a.x;
  column[4 * PITCH_A] = share.a.y;
  column[8 * PITCH_A] = share.a.z;
  column[12 * PITCH_A] = share.a.w;
  tile_b[id] = share.b;
}

/// `count` vectors that lie `gap` apart in a tile, as floats.
static __forceinline__ __device__ void unpack(float* floats, LOCAL const float4* tile, unsigned count,
                                              unsigned gap) {
#pragma unroll
  for (unsigned i = 0; i < count; ++i) {
    const float4 four = tile[i * gap];
    floats[4 * i] = four.x;
    floats[4 * i + 1] = four.y;
    floats[4 * i + 2] = four.z;
    floats[4 * i + 3] = four.w;
  }
}

#endif

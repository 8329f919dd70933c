// C = A · B at the arithmetic units' pace. A block of 256 threads covers 128×128, and a thread 8×8: four
// 16-byte loads from shared memory feed 64 multiply-adds. At 128 registers, two blocks share a
// multiprocessor.
#include "kernels/matmul/layout.h"

#define DEPTH 8
#define PITCH_A 33  // in float4s. The spare one spreads the transposing stores over all the banks
#define PITCH_B 32

/// Four neighbours in a row, with 0 past the edge. One load, unless the rows are not aligned.
static __device__ float4 load_four(GLOBAL const float* matrix, unsigned rows, unsigned columns, unsigned row,
                                   unsigned column) {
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

static __device__ void store_four(GLOBAL float* c, struct MatmulShape shape, unsigned row, unsigned column,
                                  const float* sums) {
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

/// This thread's share of the two tiles at depth k, on its way from global to shared memory.
struct Share {
  float4 a;
  float4 b;
};

static __device__ struct Share fetch(GLOBAL const float* a, GLOBAL const float* b, struct MatmulShape shape,
                                     unsigned top, unsigned id, unsigned k) {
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

/// Where a thread's sums lie in its block: four squares of 4×4. All in fours.
struct Patch {
  unsigned row;
  unsigned row_gap;
  unsigned column;
  unsigned column_gap;
};

static __forceinline__ __device__ void multiply_8x8(float sums[8][8], LOCAL const float4* tile_a,
                                                    LOCAL const float4* tile_b, struct Patch patch) {
#pragma unroll
  for (unsigned k = 0; k < DEPTH; ++k) {
    const float4 upper = tile_a[k * PITCH_A + patch.row];
    const float4 lower = tile_a[k * PITCH_A + patch.row + patch.row_gap];
    const float4 left = tile_b[k * PITCH_B + patch.column];
    const float4 right = tile_b[k * PITCH_B + patch.column + patch.column_gap];
    const float down[8] = {upper.x, upper.y, upper.z, upper.w, lower.x, lower.y, lower.z, lower.w};
    const float across[8] = {left.x, left.y, left.z, left.w, right.x, right.y, right.z, right.w};
#pragma unroll
    for (unsigned i = 0; i < 8; ++i) {
#pragma unroll
      for (unsigned j = 0; j < 8; ++j) sums[i][j] += down[i] * across[j];
    }
  }
}

static __device__ void store_8x8(GLOBAL float* c, float sums[8][8], struct MatmulShape shape, unsigned top,
                                 struct Patch patch) {
#pragma unroll
  for (unsigned i = 0; i < 8; ++i) {
    const unsigned row = top + 4 * (patch.row + i / 4 * patch.row_gap) + i % 4;
    const unsigned column = blockIdx.x * 128 + 4 * patch.column;
    store_four(c, shape, row, column, sums[i]);
    store_four(c, shape, row, column + 4 * patch.column_gap, sums[i] + 4);
  }
}

// The idea: move everything 16 bytes at a time. The block still stands idle while each pair of tiles arrives.
KERNEL void matmul_vectors(GLOBAL float* __restrict__ c, GLOBAL const float* __restrict__ a,
                           GLOBAL const float* __restrict__ b, struct MatmulShape shape, unsigned first) {
  __shared__ float4 tile_a[DEPTH * PITCH_A];
  __shared__ float4 tile_b[DEPTH * PITCH_B];
  const unsigned id = threadIdx.y * 16 + threadIdx.x;
  const unsigned top = (first + blockIdx.y) * 128;
  const struct Patch patch = {threadIdx.y, 16, threadIdx.x, 16};
  float sums[8][8] = {{0}};
  for (unsigned k = 0; k < shape.k; k += DEPTH) {
    deposit(tile_a, tile_b, fetch(a, b, shape, top, id, k), id);
    __syncthreads();
    multiply_8x8(sums, tile_a, tile_b, patch);
    __syncthreads();
  }
  store_8x8(c, sums, shape, top, patch);
}

#ifdef __CUDA_ARCH__
// Two blocks to a multiprocessor, except on sm_100, where 128 registers would spill.
extern "C" __global__ void __launch_bounds__(256, __CUDA_ARCH__ == 1000 ? 1 : 2)
    matmul_warps(float* __restrict__, const float* __restrict__, const float* __restrict__, MatmulShape,
                 unsigned);
#endif

// Two ideas. Double buffering: the next tiles are in flight while these are multiplied, and land in a second
// pair of buffers, which also saves a barrier. Warp tiling: a warp covers a compact 32×64, so its 32 lanes
// ask for only 4 different vectors of A and 8 of B, which shared memory broadcasts in one pass each.
KERNEL void matmul_warps(GLOBAL float* __restrict__ c, GLOBAL const float* __restrict__ a,
                         GLOBAL const float* __restrict__ b, struct MatmulShape shape, unsigned first) {
  __shared__ float4 tiles_a[2][DEPTH * PITCH_A];
  __shared__ float4 tiles_b[2][DEPTH * PITCH_B];
  const unsigned id = threadIdx.y * 16 + threadIdx.x;
  const unsigned warp = id / 32;
  const unsigned lane = id % 32;
  const unsigned top = (first + blockIdx.y) * 128;
  const struct Patch patch = {warp / 2 * 8 + lane / 8, 4, warp % 2 * 16 + lane % 8, 8};
  float sums[8][8] = {{0}};
  deposit(tiles_a[0], tiles_b[0], fetch(a, b, shape, top, id, 0), id);
  for (unsigned k = 0; k < shape.k; k += DEPTH) {
    const unsigned turn = k / DEPTH % 2;
    __syncthreads();
    const struct Share next = fetch(a, b, shape, top, id, k + DEPTH);
    multiply_8x8(sums, tiles_a[turn], tiles_b[turn], patch);
    deposit(tiles_a[1 - turn], tiles_b[1 - turn], next, id);
  }
  store_8x8(c, sums, shape, top, patch);
}

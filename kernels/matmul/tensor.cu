// C = A · B on tensor cores, from FP16 copies and with float sums. CUDA only.
#ifdef __CUDACC__
#include <mma.h>
#endif
#include "kernels/matmul/layout.h"

namespace wmma = nvcuda::wmma;

#define DEPTH 32
#define PITCH_A 40  // in halves. Eight spare ones put a tile's rows in different banks
#define PITCH_B 136

// The idea: one instruction has a whole warp multiply two 16×16 tiles. A warp covers 64×32 with eight such
// sums, and a block 128×128. The cores are so fast that feeding them is all the work, so the tiles are double
// buffered and move 16 bytes at a time.
KERNEL void matmul_tensor(float* __restrict__ c, const half* __restrict__ a, const half* __restrict__ b,
                          MatmulShape shape, unsigned first) {
  __shared__ __align__(32) half tiles_a[2][128 * PITCH_A];
  __shared__ __align__(32) half tiles_b[2][DEPTH * PITCH_B];
  __shared__ __align__(32) float results[8][16 * 16];
  const unsigned id = threadIdx.y * 16 + threadIdx.x;
  const unsigned warp = id / 32;
  const unsigned warp_row = warp / 4 * 64;
  const unsigned warp_column = warp % 4 * 32;
  const unsigned top = (first + blockIdx.y) * 128;
  const unsigned left = blockIdx.x * 128;

  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4][2];
#pragma unroll
  for (unsigned i = 0; i < 8; ++i) wmma::fill_fragment(sums[i / 2][i % 2], 0.0F);

  // A thread carries two runs of eight halves for each tile.
  a += (unsigned long)(top + id / 4) * shape.padded_k + id % 4 * 8;
  b += (unsigned long)(id / 16) * shape.padded_n + left + id % 16 * 8;
  float4 carried[4];
  const auto fetch = [&](unsigned long k) {
#pragma unroll
    for (unsigned long i = 0; i < 2; ++i) {
      carried[i] = *(const float4*)(a + 64 * i * shape.padded_k + k);
      carried[2 + i] = *(const float4*)(b + (k + 16 * i) * shape.padded_n);
    }
  };
  fetch(0);
  for (unsigned k = 0; k < shape.padded_k; k += DEPTH) {
    half* tile_a = tiles_a[k / DEPTH % 2];
    half* tile_b = tiles_b[k / DEPTH % 2];
#pragma unroll
    for (unsigned i = 0; i < 2; ++i) {
      *(float4*)(tile_a + (id / 4 + 64 * i) * PITCH_A + id % 4 * 8) = carried[i];
      *(float4*)(tile_b + (id / 16 + 16 * i) * PITCH_B + id % 16 * 8) = carried[2 + i];
    }
    __syncthreads();
    if (k + DEPTH < shape.padded_k) fetch(k + DEPTH);
#pragma unroll
    for (unsigned depth = 0; depth < DEPTH; depth += 16) {
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> across[2];
#pragma unroll
      for (unsigned j = 0; j < 2; ++j)
        wmma::load_matrix_sync(across[j], tile_b + depth * PITCH_B + warp_column + 16 * j, PITCH_B);
#pragma unroll
      for (unsigned i = 0; i < 4; ++i) {
        wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> down;
        wmma::load_matrix_sync(down, tile_a + (warp_row + 16 * i) * PITCH_A + depth, PITCH_A);
#pragma unroll
        for (unsigned j = 0; j < 2; ++j) wmma::mma_sync(sums[i][j], down, across[j], sums[i][j]);
      }
    }
  }

  // A fragment is stored whole, and C may end inside one, so it leaves by way of shared memory.
#pragma unroll
  for (unsigned i = 0; i < 8; ++i) {
    wmma::store_matrix_sync(results[warp], sums[i / 2][i % 2], 16, wmma::mem_row_major);
    __syncwarp();
    for (unsigned element = id % 32; element < 16 * 16; element += 32) {
      const unsigned row = top + warp_row + i / 2 * 16 + element / 16;
      const unsigned column = left + warp_column + i % 2 * 16 + element % 16;
      if (row < shape.m && column < shape.n) c[row * shape.n + column] = results[warp][element];
    }
    __syncwarp();
  }
}

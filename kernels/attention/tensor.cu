// Flash attention on tensor cores, from FP16 copies and with float sums. CUDA only.
#ifdef __CUDACC__
#include <mma.h>
#endif
#include "kernels/attention/layout.h"

namespace wmma = nvcuda::wmma;
using Sums = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

#define PITCH 72  // in halves. Eight spare ones put a tile's rows in different banks
#define SCORE_PITCH 68

/// All 128 threads copy 64×64 halves, 16 bytes at a time.
static __device__ void stage(half* tile, const half* from, unsigned pitch, unsigned id) {
#pragma unroll
  for (unsigned row = 0; row < 64; row += 16)
    *(float4*)(tile + (row + id / 8) * PITCH + id % 8 * 8) =
        *(const float4*)(from + (row + id / 8) * pitch + id % 8 * 8);
}

/// Adds a warp's 16×64 times a 64×64 tile. K is used as it lies, by reading it column by column.
template <class Layout, unsigned DepthStep, unsigned ColumnStep>
static __device__ void multiply(Sums* sums, const half* rows, const half* tile) {
#pragma unroll
  for (unsigned depth = 0; depth < 64; depth += 16) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
    wmma::load_matrix_sync(left, rows + depth, PITCH);
#pragma unroll
    for (unsigned j = 0; j < 4; ++j) {
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, Layout> right;
      wmma::load_matrix_sync(right, tile + depth * DepthStep + 16 * j * ColumnStep, PITCH);
      wmma::mma_sync(sums[j], left, right, sums[j]);
    }
  }
}

// The idea: both products of the tiled kernel go to the tensor cores, and a warp has 16 queries to itself.
// The softmax between them stays in float, with two lanes to a query.
//
// Shrinking the output needs the row of each element of a fragment, which CUDA does not state. So the kernel
// asks: it loads a fragment from a tile of row numbers.
KERNEL void attention_tensor(float* __restrict__ o, const half* __restrict__ q, const half* __restrict__ k,
                             const half* __restrict__ v, AttentionShape shape, unsigned first) {
  __shared__ __align__(32) half queries[64 * PITCH];
  __shared__ __align__(32) half staged[64 * PITCH];  // K, and then V
  __shared__ __align__(32) half all_weights[4][16 * PITCH];
  __shared__ __align__(32) float all_scores[4][16 * SCORE_PITCH];
  const unsigned lane = threadIdx.x;
  const unsigned warp = threadIdx.y;
  const unsigned id = warp * 32 + lane;
  const unsigned tiles = (shape.n + 63) / 64;
  const unsigned pitch = (shape.d + 63) / 64 * 64;
  const unsigned head = (first + blockIdx.y) / tiles;
  const unsigned top = (tiles - 1 - (first + blockIdx.y) % tiles) * 64;
  const unsigned left = blockIdx.x * 64;
  const unsigned long start = 64UL * head * tiles;  // in rows
  half* const weights = all_weights[warp];
  float* const scores = all_scores[warp];
  const unsigned own_row = lane % 16;
  const unsigned own_half = lane / 16 * 32;
  float* const own_scores = scores + own_row * SCORE_PITCH + own_half;

  for (unsigned j = 0; j < 16; ++j) own_scores[j] = (float)own_row;
  __syncwarp();
  Sums rows;
  wmma::load_matrix_sync(rows, scores, SCORE_PITCH, wmma::mem_row_major);
  Sums out[4];
#pragma unroll
  for (unsigned j = 0; j < 4; ++j) wmma::fill_fragment(out[j], 0.0F);
  float largest = ATTENTION_MASKED;
  float total = 0;

  const unsigned query = top + 16 * warp + own_row;
  const unsigned end = shape.is_causal != 0 ? min(shape.n, query + 1) : shape.n;
  for (unsigned key = 0; key < (shape.is_causal != 0 ? top + 1 : shape.n); key += 64) {
    Sums products[4];
#pragma unroll
    for (unsigned j = 0; j < 4; ++j) wmma::fill_fragment(products[j], 0.0F);
    for (unsigned depth = 0; depth < pitch; depth += 64) {
      __syncthreads();
      if (key == 0 || pitch > 64) stage(queries, q + (start + top) * pitch + depth, pitch, id);
      stage(staged, k + (start + key) * pitch + depth, pitch, id);
      __syncthreads();
      multiply<wmma::col_major, 1, PITCH>(products, queries + 16 * warp * PITCH, staged);
    }
#pragma unroll
    for (unsigned j = 0; j < 4; ++j)
      wmma::store_matrix_sync(scores + 16 * j, products[j], SCORE_PITCH, wmma::mem_row_major);
    __syncthreads();
    stage(staged, v + (start + key) * pitch + left, pitch, id);

    float logits[32];
    const float before = largest;
#pragma unroll
    for (unsigned j = 0; j < 32; ++j) {
      logits[j] = key + own_half + j < end ? own_scores[j] * shape.scale : ATTENTION_MASKED;
      largest = fmaxf(largest, logits[j]);
    }
    largest = fmaxf(largest, __shfl_xor_sync(~0U, largest, 16));
    const float shrink = exp2f(before - largest);
    total *= shrink;
#pragma unroll
    for (unsigned j = 0; j < 32; ++j) {
      const half weight = __float2half(exp2f(logits[j] - largest));
      weights[own_row * PITCH + own_half + j] = weight;
      total += __half2float(weight);  // as rounded, so that the weights still sum to 1
    }
#pragma unroll
    for (int i = 0; i < Sums::num_elements; ++i) {
      const float factor = __shfl_sync(~0U, shrink, (int)rows.x[i]);
#pragma unroll
      for (unsigned j = 0; j < 4; ++j) out[j].x[i] *= factor;
    }
    __syncthreads();
    multiply<wmma::row_major, PITCH, 1>(out, weights, staged);
  }

  total += __shfl_xor_sync(~0U, total, 16);
#pragma unroll
  for (unsigned j = 0; j < 4; ++j)
    wmma::store_matrix_sync(scores + 16 * j, out[j], SCORE_PITCH, wmma::mem_row_major);
  __syncwarp();
  for (unsigned j = 0; j < 32; ++j) {
    if (query < shape.n && left + own_half + j < shape.d)
      o[(head * shape.n + query) * shape.d + left + own_half + j] = own_scores[j] / total;
  }
}

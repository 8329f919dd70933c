// Flash attention on Hopper's tensor cores, from FP16 copies and with float sums. CUDA only.
#include "kernels/attention/layout.h"
#include "kernels/compute/warpgroup.h"

#ifdef HAS_WARPGROUPS
/// 64 columns of a block's 128 queries, and of 64 keys and their values.
struct Stage {
  Panel queries[2];
  Panel keys;
  Panel values;
};
static_assert(sizeof(Stage) == ATTENTION_STAGE_BYTES);

/// The online softmax of a thread's two queries, each of which it shares with three neighbours.
struct Softmax {
  float largest[2];
  float total[2];

  /// Turns scores into weights, and shrinks the output so far to match them.
  __forceinline__ __device__ void weigh(unsigned* weights, const float* scores, float* out, float scale) {
#pragma unroll
    for (unsigned row = 0; row < 2; ++row) {
      float most = largest[row];
#pragma unroll
      for (unsigned i = 2 * row; i < 32; i += 4) most = fmaxf(most, fmaxf(scores[i], scores[i + 1]));
      most = fmaxf(most, __shfl_xor_sync(~0U, most, 1));
      most = fmaxf(most, __shfl_xor_sync(~0U, most, 2));
      const float shrink = exp2f((largest[row] - most) * scale);
      largest[row] = most;
      total[row] *= shrink;
#pragma unroll
      for (unsigned i = 2 * row; i < 32; i += 4) {
        const float low = exp2f((scores[i] - most) * scale);
        const float high = exp2f((scores[i + 1] - most) * scale);
        weights[i / 2] = pair_of_halves(low, high);
        total[row] += low + high;
        out[i] *= shrink;
        out[i + 1] *= shrink;
      }
    }
  }
};
#endif

#ifdef __CUDA_ARCH__
extern "C" __global__ void __launch_bounds__(256, 2)
    attention_warpgroup(float* __restrict__, const half* __restrict__, const half* __restrict__,
                        const half* __restrict__, AttentionShape, unsigned);
#endif

// The idea: the scores never leave the registers. A thread's sums from the first product lie exactly where
// the second wants its left operand, so the softmax between them is done in place. Four warpgroups share a
// multiprocessor, and while one takes exponentials another has the tensor cores.
KERNEL void attention_warpgroup(float* __restrict__ o, const half* __restrict__ q, const half* __restrict__ k,
                                const half* __restrict__ v, AttentionShape shape, unsigned first) {
#ifdef HAS_WARPGROUPS
  LAUNCH_SHARED(Stage, stages, ATTENTION_STAGES);
  const unsigned tiles = (shape.n + 127) / 128;
  const unsigned pitch = (shape.d + 63) / 64 * 64;
  const unsigned head = (first + blockIdx.y) / tiles;
  const unsigned top = (tiles - 1 - (first + blockIdx.y) % tiles) * 128;  // when causal, the longest go first
  const unsigned left = blockIdx.x * 64;
  const unsigned long start = 128UL * head * tiles;  // in rows
  const unsigned keys = shape.is_causal != 0 ? min(shape.n, top + 128) : shape.n;

  // Copies run two stages ahead. The queries of a narrow head fit in one stage, and stay there.
  unsigned next_key = 0;
  unsigned next_column = 0;
  const auto fetch = [&](Stage& stage) {
    if (next_key < keys) {
      if (next_key == 0 || pitch > 64) {
        start_panel(stage.queries[0], q + (start + top) * pitch + next_column, pitch);
        start_panel(stage.queries[1], q + (start + top + 64) * pitch + next_column, pitch);
      }
      start_panel(stage.keys, k + (start + next_key) * pitch + next_column, pitch);
      next_column += 64;
      if (next_column == pitch) {
        start_panel(stage.values, v + (start + next_key) * pitch + left, pitch);
        next_column = 0;
        next_key += 64;
      }
    }
    close_copies();
  };
  fetch(stages[0]);
  fetch(stages[1]);

  const unsigned own_top = top + 64 * threadIdx.y;
  float out[32] = {};
  Softmax softmax = {{ATTENTION_MASKED, ATTENTION_MASKED}, {0, 0}};
  unsigned turn = ATTENTION_STAGES - 1;
  for (unsigned key = 0; key < keys; key += 64) {
    float scores[32];
    for (unsigned column = 0; column < pitch; column += 64) {
      Stage& spent = stages[turn];
      turn = turn + 1 == ATTENTION_STAGES ? 0 : turn + 1;
      await_earlier_copies();
      __syncthreads();
      open_products(scores);
#pragma unroll
      for (unsigned depth = 0; depth < 64; depth += 16)
        multiply_transposed(scores, stages[pitch > 64 ? turn : 0].queries + threadIdx.y, &stages[turn].keys,
                            depth, column + depth > 0);
      close_products();
      fetch(spent);
      await_products<0>(scores);
    }
    if (key + 64 > (shape.is_causal != 0 ? own_top : shape.n)) {
#pragma unroll
      for (unsigned i = 0; i < 32; ++i) {
        const unsigned end = shape.is_causal != 0 ? min(shape.n, own_top + row_of_sum(i) + 1) : shape.n;
        if (key + column_of_sum(i) >= end) scores[i] = ATTENTION_MASKED;
      }
    }
    unsigned weights[16];
    softmax.weigh(weights, scores, out, shape.scale);
    open_products(out);
#pragma unroll
    for (unsigned depth = 0; depth < 64; depth += 16)
      multiply_held(out, weights, &stages[turn].values, depth);
    close_products();
    await_products<0>(out);
  }

#pragma unroll
  for (float& total : softmax.total) {
    total += __shfl_xor_sync(~0U, total, 1);
    total = 1 / (total + __shfl_xor_sync(~0U, total, 2));
  }
#pragma unroll
  for (unsigned i = 0; i < 32; ++i) {
    const unsigned query = own_top + row_of_sum(i);
    const unsigned column = left + column_of_sum(i);
    if (query < shape.n && column < shape.d)
      o[(head * shape.n + query) * shape.d + column] = out[i] * softmax.total[i / 2 % 2];
  }
#else
  __trap();
#endif
}

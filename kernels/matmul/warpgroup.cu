// C = A · B on Hopper's tensor cores, from FP16 copies and with float sums. CUDA only.
#include "kernels/compute/warpgroup.h"
#include "kernels/matmul/layout.h"

#ifdef HAS_WARPGROUPS
struct Stage {
  Panel a[2];
  Panel b[4];
};
static_assert(sizeof(Stage) == MATMUL_STAGE_BYTES);
#endif

// The idea: nothing passes through registers but the sums. Copies run two stages ahead of the tensor cores,
// which read shared memory by themselves, and a thread only tells both what to do next. Each of a block's two
// warpgroups covers 64×256.
KERNEL void matmul_warpgroup(float* __restrict__ c, const half* __restrict__ a, const half* __restrict__ b,
                             MatmulShape shape, unsigned first) {
#ifdef HAS_WARPGROUPS
  LAUNCH_SHARED(Stage, stages, MATMUL_STAGES);
  const unsigned top = (first + blockIdx.y) * 128;
  const unsigned left = blockIdx.x * 256;
  const unsigned steps = shape.padded_k / 64;
  const auto fetch = [&](unsigned long step) {
    if (step < steps) {
#pragma unroll
      for (unsigned long i = 0; i < 2; ++i)
        start_panel(stages[step % MATMUL_STAGES].a[i], a + (top + 64 * i) * shape.padded_k + 64 * step,
                    shape.padded_k);
#pragma unroll
      for (unsigned i = 0; i < 4; ++i)
        start_panel(stages[step % MATMUL_STAGES].b[i], b + 64 * step * shape.padded_n + left + 64 * i,
                    shape.padded_n);
    }
    close_copies();
  };

  float sums[128];
  fetch(0);
  fetch(1);
  for (unsigned step = 0; step < steps; ++step) {
    await_earlier_copies();
    __syncthreads();  // past it this stage is whole, and the one before last is free
    open_products(sums);
#pragma unroll
    for (unsigned depth = 0; depth < 64; depth += 16)
      multiply_wide(sums, stages[step % MATMUL_STAGES].a + threadIdx.y, stages[step % MATMUL_STAGES].b, depth,
                    step + depth > 0);
    close_products();
    fetch(step + 2);
    await_products<1>(sums);
  }
  await_products<0>(sums);

#pragma unroll
  for (unsigned i = 0; i < 128; i += 2) {
    const unsigned row = top + 64 * threadIdx.y + row_of_sum(i);
    const unsigned column = left + column_of_sum(i);
    if (row >= shape.m || column >= shape.n) continue;
    float* const pair = c + row * shape.n + column;
    if (shape.n % 2 == 0) {
      *(float2*)pair = {sums[i], sums[i + 1]};
    } else {
      pair[0] = sums[i];
      if (column + 1 < shape.n) pair[1] = sums[i + 1];
    }
  }
#else
  __trap();
#endif
}

// Kernels with the mistakes that the emulator is there to catch, and some that use warps correctly.

KERNEL void fill(unsigned* out, int shift, unsigned value) {
  out[(int)(blockIdx.x * blockDim.x + threadIdx.x) + shift] = value;
}

KERNEL void rotate_block(unsigned* out, unsigned with_barrier) {
  __shared__ unsigned tile[64];
  tile[threadIdx.x] = threadIdx.x;
  if (with_barrier != 0) __syncthreads();
  out[threadIdx.x] = tile[(threadIdx.x + 1) % 64];
}

KERNEL void divergent_barrier(unsigned* out) {
  if (threadIdx.x < 10) __syncthreads();
  out[threadIdx.x] = 1;
}

// Lane 0 of each warp writes the sum of its threads' numbers, and lane 1 a bit for each multiple of four.
KERNEL void warp_totals(unsigned* out) {
  unsigned sum = threadIdx.x;
  for (unsigned step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xFFFFFFFFU, sum, step);
  const unsigned votes = __ballot_sync(0xFFFFFFFFU, threadIdx.x % 4 == 0);
  if (threadIdx.x % 32 < 2)
    out[threadIdx.x / 32 * 2 + threadIdx.x % 32] = threadIdx.x % 32 == 0 ? sum : votes;
}

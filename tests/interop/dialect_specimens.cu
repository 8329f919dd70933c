// Between them, these use the parts of the portable dialect that mandel does not.

static __forceinline__ __device__ unsigned mirrored(LOCAL const unsigned* tile) {
  return tile[blockDim.x - 1 - threadIdx.x];
}

KERNEL void reverse_blocks(GLOBAL unsigned* out, GLOBAL const unsigned* in) {
  __shared__ unsigned tile[64];
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = in[i];
  __syncthreads();
  out[i] = mirrored(tile);
}

// results: the count of threads, and the least and greatest of their numbers.
KERNEL void census(GLOBAL unsigned* results) {
  const unsigned block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
  const unsigned inside = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  const unsigned number = block * blockDim.x * blockDim.y * blockDim.z + inside;
  atomicAdd(results, 1U);
  atomicMin(results + 1, number);
  atomicMax(results + 2, number);
}

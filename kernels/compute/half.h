// Half-precision storage in the portable dialect. A value is kept as 16 bits, and computed with as a float.
#ifndef HATVIZ_COMPUTE_HALF_H
#define HATVIZ_COMPUTE_HALF_H

#ifdef __OPENCL_VERSION__
static float widen(unsigned short bits) {
  return vload_half(0, (const half*)&bits);
}
static unsigned short narrow(float value) {
  unsigned short bits;
  vstore_half_rte(value, 0, (half*)&bits);
  return bits;
}
#else
#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif
static inline __device__ float widen(unsigned short bits) {
  return __half2float(__ushort_as_half(bits));
}
static inline __device__ unsigned short narrow(float value) {
  return __half_as_ushort(__float2half(value));
}
#endif

#endif

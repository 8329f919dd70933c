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
#elif defined(__CUDACC_RTC__)  // NVRTC may be installed without the toolkit's headers
static inline __device__ float widen(unsigned short bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}
static inline __device__ unsigned short narrow(float value) {
  unsigned short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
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

// GLSL's arithmetic in the portable dialect. Nothing here can trap, whatever its arguments are.

#ifdef __OPENCL_VERSION__
#define HV_INLINE static inline
#define HV_APART static __attribute__((noinline))
#define HV_TABLE __constant
#define HV_C(name) name
#define HV_FAST(name) name
#if HV_GPU
#undef HV_FAST
#define HV_FAST(name) native_##name
#endif
#define hv_int(x) ((unsigned)convert_int_sat(x))
#define hv_uint(x) ((unsigned)convert_long_sat(x))
#define hv_rsqrt HV_FAST(rsqrt)

HV_INLINE float hv_from_half(unsigned bits) {
  const ushort held = (ushort)bits;
  return vload_half(0, (const half*)&held);
}
HV_INLINE unsigned hv_to_half(float x) {
  ushort held;
  vstore_half(x, 0, (half*)&held);
  return held;
}
#else
// NVRTC is given --use_fast_math, so these are the instructions that NVIDIA's OpenGL uses.
#ifndef KERNEL
#define KERNEL extern "C" __global__
#define GLOBAL
#endif
#define HV_INLINE static __device__ __forceinline__
#define HV_APART static __device__ __noinline__
#define HV_TABLE static __device__ const
#define HV_C(name) name##f
#define HV_FAST(name) name##f
#define hv_int(x) ((unsigned)__float2int_rz(x))
#define hv_uint(x) ((unsigned)__float2ll_rz(x))  // a negative one wraps, as on OpenCL
#define hv_rsqrt rsqrtf

HV_INLINE float hv_from_half(unsigned bits) {
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"((unsigned short)bits));
  return x;
}
HV_INLINE unsigned hv_to_half(float x) {
  unsigned short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
}
#endif

// A variable is an array of these. Signed numbers are kept as unsigned ones, so that they wrap.
typedef union {
  unsigned u;
  float f;
} Word;

typedef struct {
  float v[4];
} Rgba;

#define HV_COPY(to, from, count) \
  for (int k = 0; k < (count); ++k) (to)[k].u = (from)[k].u

HV_INLINE float hv_clamp(float x, float low, float high) {
  return fminf(fmaxf(x, low), high);
}
// OpenGL's compilers fold 0 * anything, so shaders repeat space with mod(p, vec3(1, 1, 0)).
HV_INLINE float hv_mod(float x, float y) {
  return y == 0.0F ? x : x - y * floorf(x / y);
}
HV_INLINE float hv_sign(float x) {
  return x > 0.0F ? 1.0F : x < 0.0F ? -1.0F : 0.0F;
}
HV_INLINE float hv_mix(float x, float y, float t) {
  return x * (1.0F - t) + y * t;
}
HV_INLINE float hv_smoothstep(float low, float high, float x) {
  const float t = hv_clamp((x - low) / (high - low), 0.0F, 1.0F);
  return t * (t * (3.0F - 2.0F * t));
}

// GLSL leaves a negative base undefined, but drivers multiply small whole powers out, and shaders rely on
// that.
HV_INLINE float hv_pow(float x, float y) {
  if (y == 2.0F) return x * x;
  if (y == 0.0F) return 1.0F;
  const int is_whole = y == floorf(y);
  const float power = HV_FAST(exp2)(y * HV_FAST(log2)(is_whole ? fabsf(x) : x));
  return is_whole && (hv_int(y) & 1U) != 0 ? HV_C(copysign)(power, x) : power;
}

HV_INLINE unsigned hv_udiv(unsigned a, unsigned b) {
  return b == 0 ? ~0U : a / b;
}
HV_INLINE unsigned hv_umod(unsigned a, unsigned b) {
  return b == 0 ? ~0U : a % b;
}
HV_INLINE unsigned hv_sdiv(unsigned a, unsigned b) {
  return b == 0 ? 0U : b == ~0U ? 0U - a : (unsigned)((int)a / (int)b);
}
HV_INLINE unsigned hv_smod(unsigned a, unsigned b) {
  return b == 0 ? ~0U : b == ~0U ? 0U : (unsigned)((int)a % (int)b);
}
HV_INLINE unsigned hv_index(unsigned index, int last) {
  return (unsigned)min(max((int)index, 0), last);
}

HV_INLINE unsigned hv_bit_count(unsigned x) {
  unsigned count = 0;
  for (; x != 0; x &= x - 1) ++count;
  return count;
}
HV_INLINE unsigned hv_top_bit(unsigned x) {
  unsigned bit = ~0U;
  for (; x != 0; x >>= 1) ++bit;
  return bit;
}
HV_INLINE unsigned hv_reverse_bits(unsigned x) {
  unsigned reversed = 0;
  for (int bit = 0; bit < 32; ++bit) reversed |= (x >> bit & 1U) << (31 - bit);
  return reversed;
}

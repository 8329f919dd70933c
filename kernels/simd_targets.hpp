// The instruction sets that tuned CPU code is compiled for. Include it before Highway.
#pragma once

// The kernels keep vectors in arrays, which SVE's and RVV's sizeless types forbid; NEON serves those
// machines.
#define HATVIZ_SIZELESS_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(__clang_analyzer__)
// Each target is the same source again, and takes these tools long.
#define HWY_DISABLED_TARGETS (HATVIZ_SIZELESS_TARGETS | HWY_SSSE3 | HWY_SSE4 | HWY_AVX3 | HWY_AVX3_DL)
#else
#define HWY_DISABLED_TARGETS (HATVIZ_SIZELESS_TARGETS | HWY_SSSE3)  // the last without SSE4 are from 2008
#endif

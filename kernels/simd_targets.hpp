// The instruction sets that tuned CPU code is compiled for. Include it before Highway.
#pragma once

// The kernels keep vectors in arrays, which SVE's and RVV's sizeless types forbid; NEON serves those
// machines.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

// The portable kernel dialect for nvcc and NVRTC. See docs/dialect.md.

#define KERNEL extern "C" __global__
#define GLOBAL
#define LOCAL

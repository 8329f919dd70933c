// Every kernel that needs no barrier and depends on REAL, as one module.
#include "kernels/nbody/direct.cu"
#include "kernels/nbody/leapfrog.cu"
#include "kernels/nbody/splat.cu"
#include "kernels/nbody/tree.cu"

// The portable kernel dialect for nvcc. See docs/dialect.md.
#pragma once

#define KERNEL extern "C" __global__
#define GLOBAL
#define LOCAL

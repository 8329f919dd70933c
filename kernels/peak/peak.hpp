// Measures a device's arithmetic ceiling, to hold kernels against.
#pragma once

#include "interop/buffer.hpp"

namespace hatviz::peak {

constexpr unsigned kChains = 8;
constexpr unsigned kFmasPerRound = 128;

/// Thread i starts chain k at i % 7 + k, applies x → x·factor + addend to the chains in turn, and stores
/// their sum. The size of `sums` is a multiple of 256.
void run_fma_chains(Device& device, Buffer<double>& sums, unsigned rounds, double factor, double addend);

/// Double-precision FMA instructions per second, counted per thread: the best of a few short launches.
double measure_double_fma_rate(Device& device);
/// Likewise in float; on the CPU, of vector code.
double measure_float_fma_rate(Device& device);
/// One launch of that vector code. Returns its FMAs.
double run_simd_chains(Device& device);

}  // namespace hatviz::peak

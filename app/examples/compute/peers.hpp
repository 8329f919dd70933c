// The libraries that the benchmarks compare with. Each is loaded only when it is asked for.
#pragma once

#include "kernels/compute/schedule.hpp"
#include "kernels/fourier/fourier.hpp"

namespace hatviz::compute {

/// C [m, n] = factor · A [m, k] · B, all row by row, at device addresses. B is [k, n], or transposed [n, k].
struct Product {
  uint64_t a;
  uint64_t b;
  uint64_t c;
  int m;
  int n;
  int k;
  bool b_is_transposed = false;
  float factor = 1;
  bool is_half = false;  ///< of A and B; only on cuda
};

/// OpenBLAS on cpu, and cuBLAS without TF32 on cuda. It works in the device's order, and with its threads.
struct Multiplier {
  std::string name;
  std::function<void(const Product&)> multiply;
};
/// FFTW with FFTW_MEASURE on cpu, and cuFFT on cuda.
struct Transformer {
  std::string name;
  std::function<void()> run;
};

// These throw BackendError, which names the library that is missing.
Multiplier load_multiplier(Device& device);
Transformer load_transformer(Device& device, fourier::Shape shape, const DeviceSpan& in,
                             const DeviceSpan& out);

}  // namespace hatviz::compute

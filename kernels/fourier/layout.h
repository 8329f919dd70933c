// What the host and the Fourier kernels must agree on. In the portable dialect.
#ifndef HATVIZ_FOURIER_LAYOUT_H
#define HATVIZ_FOURIER_LAYOUT_H

#define FFT_LOG_BLOCK 12  // a block of the shared-memory kernel holds 4096 points

/// One pass of Stockham's algorithm over a batch of transforms. Sizes are powers of two, given by exponent.
///
/// With radix R, each j below n / R takes the points j + r·n/R and transforms them. Writing j = p + q, with q
/// below the stride, result r goes to p·R + q + r·stride, multiplied by exp(−2πi·p·r / n). The stride begins
/// at 1 and grows by R in each pass, and after the last the output is in order, with no bit reversal.
struct FftPass {
  unsigned log_n;
  unsigned log_radix;
  unsigned log_stride;
  unsigned batch;
};

#endif

// What the host and the matmul kernels must agree on. In the portable dialect.
#ifndef HATVIZ_MATMUL_LAYOUT_H
#define HATVIZ_MATMUL_LAYOUT_H

/// C [m, n] = A [m, k] · B [k, n], all row by row. FP16 copies of A and B are padded with zeros: m and n to
/// multiples of 128, and k to one of 32.
struct MatmulShape {
  unsigned m;
  unsigned n;
  unsigned k;
  unsigned padded_n;
  unsigned padded_k;
};

#endif

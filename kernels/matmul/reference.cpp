#include "kernels/matmul/matmul.hpp"

namespace hatviz::matmul {

compute::Sequential reference(Shape shape, std::span<const float> a, std::span<const float> b,
                              std::span<double> c) {
  return {shape.m, [=](size_t row) {
            double* sums = &c[row * shape.n];
            std::fill_n(sums, shape.n, 0.0);
            for (size_t i = 0; i < shape.k; ++i) {
              const double factor = a[row * shape.k + i];
              const float* other = &b[i * shape.n];
              for (size_t column = 0; column < shape.n; ++column) sums[column] += factor * other[column];
            }
          }};
}

}  // namespace hatviz::matmul

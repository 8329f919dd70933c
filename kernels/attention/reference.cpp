#include <cmath>

#include "kernels/attention/attention.hpp"

namespace hatviz::attention {

compute::Sequential reference(Shape shape, std::span<const float> q, std::span<const float> k,
                              std::span<const float> v, std::span<double> o) {
  const size_t d = shape.d;
  return {size_t{shape.heads} * shape.n, [=](size_t row) {
            const size_t first_key = row - row % shape.n;
            std::vector<double> logits(shape.is_causal ? row - first_key + 1 : shape.n);
            for (size_t key = 0; key < logits.size(); ++key) {
              double sum = 0;
              for (size_t i = 0; i < d; ++i)
                sum += static_cast<double>(q[row * d + i]) * k[(first_key + key) * d + i];
              logits[key] = sum / std::sqrt(static_cast<double>(d));
            }
            const double largest = *std::max_element(logits.begin(), logits.end());
            double* out = &o[row * d];
            std::fill_n(out, d, 0.0);
            double total = 0;
            for (size_t key = 0; key < logits.size(); ++key) {
              const double weight = std::exp(logits[key] - largest);
              const float* value = &v[(first_key + key) * d];
              for (size_t i = 0; i < d; ++i) out[i] += weight * value[i];
              total += weight;
            }
            for (size_t i = 0; i < d; ++i) out[i] /= total;
          }};
}

}  // namespace hatviz::attention

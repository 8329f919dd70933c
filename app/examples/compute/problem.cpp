#include "app/examples/compute/problem.hpp"

#include <fmt/core.h>

#include <cmath>

#include "support/error.hpp"

namespace hatviz::compute {

double Array::floats() const {
  double count = is_complex ? 2 : 1;
  for (const size_t side : shape) count *= static_cast<double>(side);
  return count;
}

std::unique_ptr<Problem> pose(const Family& family, const Params& params) {
  std::unique_ptr<Problem> problem = family.pose(params);
  for (const Array& array : problem->inputs) {
    const auto& path = params.get<std::string>(array.name);
    if (path.empty()) continue;
    const ArrayFile file(path);
    if (file.is_complex() && !array.is_complex)
      throw InputError(fmt::format("'{}' holds complex numbers, but {} must be real", path, array.name));
    if (file.is_sound() && !array.is_complex)
      throw InputError(fmt::format("'{}' is a sound, which only dft and fft take", path));
    if (!file.is_sound() && file.sides(array.shape.size(), array.name) != array.shape) {
      throw InputError(fmt::format("'{}' has the shape {}, but {} must be {} here", path,
                                   describe_shape(file.shape()), array.name, describe_shape(array.shape)));
    }
  }
  return problem;
}

ChartPanel signed_map(size_t rows, size_t columns, float scale) {
  return {.kind = CHART_SIGNED,
          .rows = static_cast<unsigned>(rows),
          .columns = static_cast<unsigned>(columns),
          .count = static_cast<unsigned>(rows * columns),
          .low = -scale,
          .high = scale};
}

double largest_norm(std::span<const float> values, size_t count, size_t start_stride, size_t length,
                    size_t stride) {
  double largest = 0;
  for (size_t vector = 0; vector < count; ++vector) {
    double sum = 0;
    for (size_t i = 0; i < length; ++i) {
      const double value = values[vector * start_stride + i * stride];
      sum += value * value;
    }
    largest = std::max(largest, sum);
  }
  return std::sqrt(largest);
}

}  // namespace hatviz::compute

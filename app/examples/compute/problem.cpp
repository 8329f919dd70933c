#include "app/examples/compute/problem.hpp"

#include <cmath>

namespace hatviz::compute {

double Array::floats() const {
  double count = is_complex ? 2 : 1;
  for (const size_t side : shape) count *= static_cast<double>(side);
  return count;
}

BlockMap::Input shown_input(const DeviceSpan& memory, const BlockMap::Projection& shown,
                            size_t element_bytes) {
  return {memory, element_bytes, [shown](uint64_t element) {
            const Patch cell{static_cast<int64_t>(element) % shown.cells.width,
                             static_cast<int64_t>(element) / shown.cells.width};
            return shown.cells.holds(cell.x, cell.y) ? std::optional(shown.of(cell)) : std::nullopt;
          }};
}

std::function<Patch(uint64_t)> stored_in_rows(int64_t columns, int64_t count) {
  return [=](uint64_t index) {
    const int64_t element = static_cast<int64_t>(index) % count;
    return Patch{element % columns, element / columns};
  };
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

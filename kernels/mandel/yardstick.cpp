#include "kernels/mandel/yardstick.hpp"

namespace hatviz::mandel {

void run_yardstick(uint32_t* counts, int width, int height, double re, double im, double pixel_size,
                   uint32_t limit, double escape_radius) {
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      const double cx = re + (column + 0.5 - width / 2.0) * pixel_size;
      const double cy = im - (row + 0.5 - height / 2.0) * pixel_size;
      double x = 0;
      double y = 0;
      uint32_t n = 0;
      for (; n < limit && x * x + y * y <= escape_radius * escape_radius; ++n) {
        const double next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
      }
      *counts++ = n;
    }
  }
}

}  // namespace hatviz::mandel

// glow_compose of glow.cu on the CPU, a row at a time, in loops that the compiler vectorises for each target.
#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/nbody/simd.hpp"
#include "kernels/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/nbody/compose_simd.cpp"
// clang-format off: the first includes this file again for each instruction set
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace hatviz::nbody::simd::HWY_NAMESPACE {

/// One colour of the half-size glow, enlarged to row y. `between` is scratch.
void enlarge_row(const Composition& job, ptrdiff_t y, ptrdiff_t channel, float* HWY_RESTRICT between,
                 float* HWY_RESTRICT row) {
  const ptrdiff_t width = divide_up(job.size.width, 2);
  const ptrdiff_t other = std::clamp<ptrdiff_t>(y / 2 + y % 2 * 2 - 1, 0, divide_up(job.size.height, 2) - 1);
  const float* near = job.pyramid.host_pointer<float>() + 3 * (y / 2) * width + channel;
  const float* far = job.pyramid.host_pointer<float>() + 3 * other * width + channel;
  const float glow = job.glow;
  for (ptrdiff_t x = 0; x < width; ++x) between[x + 1] = glow * (0.75F * near[3 * x] + 0.25F * far[3 * x]);
  between[0] = between[1];
  between[width + 1] = between[width];
  const float sky = channel == 2 ? NBODY_SKY_BLUE : NBODY_SKY_GREY;
  for (ptrdiff_t x = 0; x < width; ++x) {
    row[2 * x] = 0.75F * between[x + 1] + 0.25F * between[x] + sky;
    row[2 * x + 1] = 0.75F * between[x + 1] + 0.25F * between[x + 2] + sky;
  }
}

void finish_row(const float* HWY_RESTRICT reds, const float* HWY_RESTRICT greens,
                const float* HWY_RESTRICT blues, const uint32_t* HWY_RESTRICT light, float share,
                size_t width, uint32_t* HWY_RESTRICT pixels) {
  for (size_t x = 0; x < width; ++x) {
    const float red = reds[x] + static_cast<float>(light[3 * x]) * share;
    const float green = greens[x] + static_cast<float>(light[3 * x + 1]) * share;
    const float blue = blues[x] + static_cast<float>(light[3 * x + 2]) * share;
    const float warm = red > green ? red : green;
    const float most = warm > blue ? warm : blue;
    const float white = NBODY_WHITENING * most * most;
    const float gain = 255 * 255 / (1 + most + white);
    const auto level = [&](float colour)
                           HWY_ATTR { return static_cast<int>(std::sqrt((colour + white) * gain) + 0.5F); };
    pixels[x] = 0xFF000000U | static_cast<uint32_t>(level(red) | level(green) << 8 | level(blue) << 16);
  }
}

void compose_rows(Device& device, const Composition& job) {
  constexpr int kRows = 16;
  const auto width = static_cast<size_t>(job.size.width);
  device.run_tasks("glow_compose_simd", divide_up(job.size.height, kRows), [&](size_t task) HWY_ATTR {
    const size_t room = width + 3;
    std::vector<float> rows(4 * room);
    for (size_t y = task * kRows; y < std::min<size_t>((task + 1) * kRows, job.size.height); ++y) {
      for (int c = 0; c < 3; ++c)
        enlarge_row(job, static_cast<ptrdiff_t>(y), c, &rows[3 * room], &rows[c * room]);
      for (size_t x = 0; job.trail_light > 0 && x < width; ++x) {
        const uint32_t trail = job.trails.host_pointer<uint32_t>()[y * width + x];
        if (trail >> 9 == 0) continue;
        const float faded =
            job.trail_light * std::exp((static_cast<float>(trail >> 9) - job.stamp) / NBODY_STAMPS_PER_FADE);
        for (size_t c = 0; c < 3; ++c) {
          const float hue = static_cast<float>(trail >> (3 * c) & 7) / 7;
          rows[c * room + x] += faded * hue * hue;
        }
      }
      finish_row(rows.data(), &rows[room], &rows[2 * room],
                 job.light.host_pointer<uint32_t>() + 3 * y * width, (1 - job.glow) / NBODY_LIGHT_ONE, width,
                 job.pixels.host_pointer<uint32_t>() + y * width);
    }
  });
}

}  // namespace hatviz::nbody::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hatviz::nbody::simd {

HWY_EXPORT(compose_rows);

void compose(Device& device, const Composition& job) {
  HWY_DYNAMIC_DISPATCH(compose_rows)(device, job);
}

}  // namespace hatviz::nbody::simd
#endif

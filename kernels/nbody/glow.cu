// From summed light to pixels. Glow is a pyramid: the picture is halved several times, and the levels are
// added on the way back up, which gives a wide, soft profile for about the cost of one pass. Bound by memory.
#include "kernels/nbody/layout.h"

struct Level {
  unsigned start;  // in the pyramid, in pixels
  int width;
  int height;
};

#define GLOW_POSITION(level)                                  \
  const int x = (int)(blockIdx.x * blockDim.x + threadIdx.x); \
  const int y = (int)(blockIdx.y * blockDim.y + threadIdx.y); \
  if (x >= (level).width || y >= (level).height) return

KERNEL void glow_clear(GLOBAL unsigned* words, unsigned count, unsigned run_length) {
  const unsigned first = (blockIdx.x * blockDim.x + threadIdx.x) * run_length;
  const unsigned long end = min(first + run_length, count);
  for (unsigned long i = first; i < end; ++i) words[i] = 0;
}

KERNEL void glow_first(GLOBAL float* pyramid, GLOBAL const unsigned* __restrict__ light, struct Level full,
                       struct Level to) {
  GLOW_POSITION(to);
  GLOBAL const unsigned* top = light + 3 * (2 * y * full.width + 2 * x);
  GLOBAL const unsigned* bottom = 2 * y + 1 < full.height ? top + 3 * full.width : top;
  const int next = 2 * x + 1 < full.width ? 3 : 0;
#pragma unroll
  for (int c = 0; c < 3; ++c) {
    pyramid[3 * (y * to.width + x) + c] =
        ((float)top[c] + (float)top[next + c] + (float)bottom[c] + (float)bottom[next + c]) *
        (0.25F / NBODY_LIGHT_ONE);
  }
}

// A tent of 4×4, since a box would make a moving star's glow flicker.
KERNEL void glow_down(GLOBAL float* pyramid, struct Level from, struct Level to) {
  GLOW_POSITION(to);
  float sum[3] = {0, 0, 0};
#pragma unroll
  for (int j = 0; j < 4; ++j) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int at = min(max(2 * y + j - 1, 0), from.height - 1) * from.width +
                     min(max(2 * x + i - 1, 0), from.width - 1);
      const float weight = (i % 3 == 0 ? 0.125F : 0.375F) * (j % 3 == 0 ? 0.125F : 0.375F);
#pragma unroll
      for (int c = 0; c < 3; ++c) sum[c] += weight * pyramid[3 * (from.start + at) + c];
    }
  }
#pragma unroll
  for (int c = 0; c < 3; ++c) pyramid[3 * (to.start + y * to.width + x) + c] = sum[c];
}

/// The level, enlarged twice, at pixel (x, y).
static __device__ void enlarge(float* colour, GLOBAL const float* pyramid, struct Level level, int x, int y) {
  const int other_x = min(max(x / 2 + x % 2 * 2 - 1, 0), level.width - 1);
  const int other_y = min(max(y / 2 + y % 2 * 2 - 1, 0), level.height - 1);
  GLOBAL const float* row = pyramid + 3 * (level.start + y / 2 * level.width);
  GLOBAL const float* other_row = pyramid + 3 * (level.start + other_y * level.width);
#pragma unroll
  for (int c = 0; c < 3; ++c) {
    colour[c] = 0.5625F * row[x / 2 * 3 + c] + 0.1875F * (row[other_x * 3 + c] + other_row[x / 2 * 3 + c]) +
                0.0625F * other_row[other_x * 3 + c];
  }
}

KERNEL void glow_up(GLOBAL float* pyramid, struct Level from, struct Level to, float own_share) {
  GLOW_POSITION(to);
  float wider[3];
  enlarge(wider, pyramid, from, x, y);
  GLOBAL float* own = pyramid + 3 * (to.start + y * to.width + x);
#pragma unroll
  for (int c = 0; c < 3; ++c) own[c] = own_share * own[c] + (1 - own_share) * wider[c];
}

// Brightness is compressed as a whole, which keeps a bright core's hue; only the brightest light turns white.
static __device__ void compose(float* levels, GLOBAL const unsigned* light, GLOBAL const float* pyramid,
                               GLOBAL const unsigned* trails, struct Level full, struct Level halved,
                               float glow, float stamp, float trail_light, int x, int y) {
  const int at = y * full.width + x;
  float colour[3];
  enlarge(colour, pyramid, halved, x, y);
  const unsigned trail = trail_light > 0 ? trails[at] : 0;
  const float faded =
      trail >> 9 != 0 ? trail_light * expf(((float)(trail >> 9) - stamp) / NBODY_STAMPS_PER_FADE) : 0;
#pragma unroll
  for (int c = 0; c < 3; ++c) {
    const float hue = (float)(int)(trail >> (3 * c) & 7) * (1.0F / 7);
    const float sky = c == 2 ? NBODY_SKY_BLUE : NBODY_SKY_GREY;
    colour[c] = glow * colour[c] + (float)light[3 * at + c] * ((1 - glow) / NBODY_LIGHT_ONE) +
                faded * hue * hue + sky;
  }
  const float most = max(colour[0], max(colour[1], colour[2]));
  const float white = NBODY_WHITENING * most * most;
  const float gain = 255 * 255 / (1 + most + white);
#pragma unroll
  for (int c = 0; c < 3; ++c) levels[c] = sqrtf((colour[c] + white) * gain);
}

KERNEL void glow_compose(GLOBAL unsigned* pixels, GLOBAL const unsigned* __restrict__ light,
                         GLOBAL const float* __restrict__ pyramid, GLOBAL const unsigned* __restrict__ trails,
                         struct Level full, struct Level halved, float glow, float stamp, float trail_light) {
  GLOW_POSITION(full);
  float levels[3];
  compose(levels, light, pyramid, trails, full, halved, glow, stamp, trail_light, x, y);
  unsigned packed = 0xFF000000U;
#pragma unroll
  for (int c = 0; c < 3; ++c) packed |= (unsigned)(int)(levels[c] + 0.5F) << (8 * c);
  pixels[y * full.width + x] = packed;
}

// The same without rounding, for files of more than 8 bits.
KERNEL void glow_levels(GLOBAL float* values, GLOBAL const unsigned* __restrict__ light,
                        GLOBAL const float* __restrict__ pyramid, GLOBAL const unsigned* __restrict__ trails,
                        struct Level full, struct Level halved, float glow, float stamp, float trail_light) {
  GLOW_POSITION(full);
  float levels[3];
  compose(levels, light, pyramid, trails, full, halved, glow, stamp, trail_light, x, y);
#pragma unroll
  for (int c = 0; c < 3; ++c) values[3 * (y * full.width + x) + c] = levels[c] * (1.0F / 255);
}

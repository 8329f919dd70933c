// A kernel of one's own: Newton's method on a polynomial with five roots. A pixel's colour is the root that
// it reaches, and its shade how long that takes. Hold the button down to move a root.

#define ROOTS 5

static __device__ unsigned to_byte(float light) {
  return (unsigned)(255.0F * sqrtf(fminf(light, 1.0F)) + 0.5F);
}

KERNEL void shade(GLOBAL unsigned* pixels, int width, int height, float time, float mouse_x, float mouse_y,
                  int mouse_down) {
  const int x = (int)(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = (int)(blockIdx.y * blockDim.y + threadIdx.y);
  if (x >= width || y >= height) return;

  const float tints[ROOTS][3] = {{1.0F, 0.52F, 0.07F},
                                 {0.85F, 0.08F, 0.13F},
                                 {0.25F, 0.1F, 0.6F},
                                 {0.02F, 0.3F, 0.8F},
                                 {0.03F, 0.65F, 0.5F}};
  const float scale = 2.6F / (float)height;
  float root_x[ROOTS];
  float root_y[ROOTS];
  for (int k = 0; k < ROOTS; ++k) {
    const float angle = 1.2566371F * (float)k + 0.05F * time + 0.3F * sinf(0.3F * time + 2.0F * (float)k);
    root_x[k] = 1.5F * cosf(angle);
    root_y[k] = 0.95F * sinf(angle);
  }
  if (mouse_down) {
    root_x[0] = (mouse_x - 0.5F * (float)width) * scale;
    root_y[0] = (mouse_y - 0.5F * (float)height) * scale;
  }

  float sum[3] = {0.0F, 0.0F, 0.0F};
  for (int corner = 0; corner < 4; ++corner) {
    float re = ((float)x + 0.25F + 0.5F * (float)(corner % 2) - 0.5F * (float)width) * scale;
    float im = ((float)y + 0.25F + 0.5F * (float)(corner / 2) - 0.5F * (float)height) * scale;
    for (int step = 0; step < 40; ++step) {
      // p'/p is the sum of 1/(z - root), so the polynomial itself is never needed.
      float ratio_re = 0.0F;
      float ratio_im = 0.0F;
      float least = 1e30F;
      int nearest = 0;
      for (int k = 0; k < ROOTS; ++k) {
        const float square = (re - root_x[k]) * (re - root_x[k]) + (im - root_y[k]) * (im - root_y[k]);
        ratio_re += (re - root_x[k]) / square;
        ratio_im -= (im - root_y[k]) / square;
        nearest = square < least ? k : nearest;
        least = fminf(least, square);
      }
      if (least < 1e-4F) {
        // Each step squares the distance, which gives the fraction of a step.
        const float steps = (float)step - log2f(logf(fmaxf(least, 1e-12F)) / logf(1e-4F));
        const float light = 1.25F * expf(-0.2F * steps) * (0.86F + 0.14F * cosf(6.2831853F * steps));
        for (int k = 0; k < 3; ++k) sum[k] += 0.25F * light * (tints[nearest][k] + 0.12F * light * light);
        break;
      }
      const float size = ratio_re * ratio_re + ratio_im * ratio_im;
      re -= ratio_re / size;
      im += ratio_im / size;
    }
  }
  pixels[y * width + x] = to_byte(sum[0]) | to_byte(sum[1]) << 8 | to_byte(sum[2]) << 16;
}

// The mean of the paths so far.
// iChannel0: Buffer A, nearest
#include "library/noise.glsl"

void mainImage(out vec4 colour, in vec2 pixel) {
  vec4 sum = texelFetch(
      iChannel0, ivec2(pixel) == ivec2(0) ? ivec2(1, 0) : ivec2(pixel), 0);
  colour = develop(0.85 * sum.rgb / max(sum.a, 1.0), pixel);
}

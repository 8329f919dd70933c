// Conway's Life on a torus. Draw with the pointer; N sows it anew, and C
// clears it.
// hatviz steps: 150
// hatviz least scale: 0.75
#include "library/noise.glsl"

uniform int rows = 72;   // 24..360
uniform int frames = 2;  // 1..20 for each generation

ivec2 board() {
  int height = min(rows, int(iResolution.y));
  return ivec2(ceil(float(height) * iResolution.x / iResolution.y - 0.001),
               height);
}

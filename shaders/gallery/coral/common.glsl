// Gray and Scott's reaction: u feeds v, and both diffuse. Each buffer takes
// one step, on a grid that has the same number of rows at any resolution.
// Draw with the pointer.
// hatviz steps: 520
// hatviz least scale: 0.6
#include "library/noise.glsl"

uniform float feed = 0.046;    // 0.02..0.07
uniform float decay = 0.0612;  // 0.055..0.066

ivec2 grid() {
  return ivec2(iResolution.xy * min(1.0, 190.0 / iResolution.y));
}

vec2 cell_at(sampler2D state, ivec2 cell) {
  return texelFetch(state, clamp(cell, ivec2(0), grid() - 1), 0).xy;
}

vec4 react(sampler2D state, vec2 pixel) {
  ivec2 cell = ivec2(pixel);
  if (any(greaterThanEqual(cell, grid()))) return vec4(0);
  vec2 here = cell_at(state, cell), spread = -here;
  for (int i = 0; i < 4; i++) {
    ivec2 side = ivec2(i == 0, i == 1) - ivec2(i == 2, i == 3);
    spread += 0.2 * cell_at(state, cell + side) +
              0.05 * cell_at(state, cell + side + ivec2(-side.y, side.x));
  }
  float reaction = here.x * here.y * here.y;
  float loss =
      decay + 0.005 * (noise(pixel * 0.022 + 3.0) -
                       0.5);  // which makes spots here, and mazes there
  here += 1.15 * (vec2(1.0, 0.5) * spread +
                  vec2(feed * (1.0 - here.x) - reaction,
                       reaction - (feed + loss) * here.y));

  vec2 pointer = iMouse.xy / iResolution.xy * vec2(grid());
  if (iFrame == 0)
    here = noise(pixel * 0.11) > 0.78 ? vec2(0.5, 0.25) : vec2(1, 0);
  if (iMouse.z > 0.0 && distance(pixel, pointer) < 5.0)
    here = vec2(0.4, 0.35);
  return vec4(clamp(here, 0.0, 1.0), 0, 1);
}

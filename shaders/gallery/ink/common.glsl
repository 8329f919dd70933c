// A fluid. Buffer A carries velocity and pressure along the flow, on a
// coarse grid, and Buffer B carries the ink. Stir with the pointer.
// hatviz steps: 450
// hatviz least scale: 0.5
#include "library/noise.glsl"

uniform float swirl = 0.04;  // 0..0.15
uniform float fade = 0.005;  // 0..0.03

vec2 grid() {
  return floor(iResolution.xy * min(1.0, 150.0 / iResolution.y));
}

vec4 flow_at(sampler2D flow, vec2 cell) {
  return texture(flow,
                 clamp(cell, vec2(0.5), grid() - 0.5) / iResolution.xy);
}

// Three jets circle the middle. Gives one's place, in heights of the
// picture, and its direction.
vec4 jet(int which) {
  float time = float(iFrame) / 60.0,
        angle = 2.0944 * float(which) + 0.25 * time + 0.4;
  vec2 outward = vec2(cos(angle), sin(angle));
  return vec4(
      0.5 * iResolution.xy / iResolution.y + outward * vec2(0.62, 0.34),
      turn(0.6 * sin(1.3 * time + 4.0 * float(which))) * -outward);
}

float blob(vec2 offset, float radius) {
  return exp(-dot(offset, offset) / (radius * radius));
}

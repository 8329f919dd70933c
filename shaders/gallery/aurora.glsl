// Glowing curtains, summed through layers of the sky, over mountains and a
// lake.
#include "library/noise.glsl"

uniform float brightness = 1.0;                 // 0..3
uniform vec3 low_glow = vec3(0.1, 1.0, 0.42);   // colour
uniform vec3 high_glow = vec3(0.6, 0.12, 0.8);  // colour

// Seen from above, a curtain is a folded line.
float curtain(vec2 p) {
  float time = 0.12 * iTime;
  float fold = 2.6 * noise(p * 0.33 + vec2(time, 3.0)) +
               0.55 * noise(p * 1.2 - vec2(time * 1.7, 0));
  float across = p.y * 0.5 - p.x * 0.42 + fold;
  float gap = abs(fract(across * 0.5) - 0.5);
  float rays =
      noise(vec2(p.x * 7.0 + p.y * 4.0 + 6.0 * time, floor(across * 0.5)));
  return (exp(-30.0 * gap) + 0.05 * exp(-6.0 * gap)) * (0.35 + rays) *
         smoothstep(0.15, 0.7, noise(p * 0.2 + 5.0 - time));
}

vec3 sky(vec2 at, float jitter) {
  const int kLayers = 32;
  vec3 light = mix(vec3(0.012, 0.035, 0.06), vec3(0.002, 0.004, 0.018),
                   smoothstep(0.0, 0.9, at.y));
  for (int i = 0; i < kLayers; i++) {
    float up = (float(i) + jitter) / float(kLayers);
    vec2 p = vec2(at.x, 1.5) * (2.0 + 2.2 * up * up) / (at.y + 0.2);
    vec3 glow = mix(low_glow, high_glow, smoothstep(0.35, 0.9, up)) *
                smoothstep(0.0, 0.1, up) * exp(-1.8 * up) * (1.0 - up * up);
    light +=
        0.2 * brightness * glow * curtain(p) * smoothstep(-0.1, 0.3, at.y);
  }
  vec2 grid = at * 70.0;
  ivec2 cell = ivec2(floor(grid));
  vec2 offset =
      fract(grid) - 0.2 - 0.6 * vec2(hash(cell + 31), hash(cell + 57));
  return light + vec3(0.8, 0.9, 1.0) * pow(hash(cell), 40.0) *
                     exp(-45.0 * dot(offset, offset)) *
                     smoothstep(0.1, 0.5, at.y);
}

vec3 above_water(vec2 at, float jitter) {
  vec3 light = sky(at, jitter);
  float soft = 2.0 / iResolution.y;
  for (int range = 0; range < 3; range++) {
    float near = float(range) / 2.0,
          x = at.x * (1.3 + near) + 11.0 * near + 0.004 * iTime;
    float peaks = 1.0 - abs(2.0 * noise(vec2(x, near)) - 1.0);
    float top = mix(0.3, 0.07, near) *
                (0.55 * peaks + 0.6 * clouds(vec2(3.0 * x, 4.0))) *
                (0.45 + 0.5 * abs(at.x));
    float snow =
        smoothstep(0.45, 0.6,
                   clouds(vec2(14.0 * x + 18.0 * at.y, 16.0 * at.y)) +
                       2.0 * (at.y - top) + 0.1) *
        (1.0 - near);
    vec3 rock =
        mix(vec3(0.006, 0.016, 0.026), vec3(0.001, 0.003, 0.005), near) +
        0.03 * snow * (0.4 + low_glow);
    light = mix(
        light,
        rock + vec3(0.008, 0.025, 0.03) * (1.0 - near) * exp(-16.0 * at.y),
        smoothstep(soft, -soft, at.y - top));
  }
  return light;
}

void mainImage(out vec4 colour, in vec2 pixel) {
  vec2 at = (2.0 * pixel - iResolution.xy) / iResolution.y + vec2(0, 0.42);
  float depth = max(-at.y, 0.0);
  vec2 surface = vec2(at.x, 1.0) / (depth + 0.04);
  float wave = noise(surface * vec2(2.0, 9.0) + vec2(0, 0.7 * iTime)) - 0.5;
  vec3 light = above_water(vec2(at.x + 0.05 * depth * wave,
                                abs(abs(at.y) + 0.12 * depth * wave)),
                           hash(ivec2(pixel) + 99));
  colour = develop(light * (at.y < 0.0 ? 0.62 - 0.5 * depth : 1.0), pixel);
}

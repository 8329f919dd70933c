// A height field, ray-marched, with soft shadows and haze. Drag to look
// round.
#include "library/noise.glsl"

uniform float sun_height = 0.09;            // 0.01..0.5
uniform float haze = 0.5;                   // 0..1
uniform vec3 sand = vec3(0.78, 0.42, 0.2);  // colour

vec3 sun;

// The wind leaves a long slope, a sharp crest and a short, steep face.
float ridge(float x) {
  float t = fract(x);
  float rise = t / 0.68, fall = (1.0 - t) / 0.32;
  float slope = rise * rise * (2.0 - rise),
        face = fall * fall * (1.6 - 0.6 * min(fall, 1.5));
  float crest = max(1.0 - abs(t - 0.68) / 0.025, 0.0);
  return min(slope, face) - 0.035 * crest * crest;
}

float height(vec2 p) {
  float sway = noise(p * 0.075);
  float large = ridge(p.x * 0.062 + p.y * 0.04 + 1.05 * sway +
                      0.07 * sin(p.y * 0.31));
  return large * (1.2 + 2.6 * noise(p * 0.05 + 9.0)) + 1.5 * sway;
}

vec3 sky(vec3 ray) {
  float up = max(ray.y, 0.0), near_sun = max(dot(ray, sun), 0.0);
  vec3 light =
      mix(vec3(0.025, 0.05, 0.17), vec3(0.42, 0.19, 0.24), exp(-6.0 * up));
  light +=
      vec3(1.3, 0.42, 0.08) * exp(-13.0 * up) * (0.2 + pow(near_sun, 5.0));
  return light + vec3(1.3, 0.6, 0.2) *
                     (0.35 * pow(near_sun, 40.0) + pow(near_sun, 700.0));
}

float sunlight(vec3 p) {
  float open = 1.0, t = 0.25;
  for (int i = 0; i < 40 && open > 0.0 && p.y + sun.y * t < 5.3; i++) {
    vec3 q = p + sun * t;
    float above = q.y - height(q.xz);
    open = min(open, 0.55 + 13.0 * above / t);
    t += max(1.2 * above, 0.1 + 0.035 * t);
  }
  return smoothstep(0.0, 1.0, open);
}

void mainImage(out vec4 colour, in vec2 pixel) {
  sun = normalize(vec3(-0.52, sun_height, 0.85));
  vec2 look = iMouse.x > 0.0 ? iMouse.xy / iResolution.xy - 0.5 : vec2(0);
  vec3 eye = vec3(3.0 + 4.0 * sin(0.05 * iTime), 8.2, 1.1 * iTime);
  vec3 ray =
      normalize(vec3((2.0 * pixel - iResolution.xy) / iResolution.y, 2.0));
  ray.yz = turn(0.15 - 0.6 * look.y) * ray.yz;
  ray.xz = turn(0.16 - 5.0 * look.x) * ray.xz;

  const float kFar = 260.0;
  float t = ray.y < 0.0 ? (5.3 - eye.y) / ray.y : kFar;
  for (int i = 0; i < 90 && t < kFar; i++) {
    vec3 p = eye + ray * t;
    float above = p.y - height(p.xz);
    if (above < 0.0007 * t) break;
    t += 1.1 * above + 0.003 * t;
  }

  vec3 light = sky(ray);
  if (t < kFar) {
    vec3 p = eye + ray * t;
    vec2 e = vec2(0.01 + 0.002 * t, 0);
    p.y = height(p.xz);
    vec3 normal =
        normalize(vec3(height(p.xz - e.xy) - height(p.xz + e.xy), 2.0 * e.x,
                       height(p.xz - e.yx) - height(p.xz + e.yx)));
    float ripple = sin(dot(p.xz, vec2(9.0, 8.0)) + 7.0 * noise(p.xz * 0.7) +
                       2.0 * noise(p.xz * 2.3));
    normal =
        normalize(normal + vec3(0.06, 0, 0.05) * ripple * exp(-0.05 * t) *
                               smoothstep(0.8, 0.95, normal.y));
    float direct = max(dot(normal, sun) + 0.03, 0.0) * sunlight(p);
    float sheen = pow(max(dot(reflect(ray, normal), sun), 0.0), 6.0);
    vec3 ground = sand * (vec3(4.6, 2.5, 1.3) * direct * (0.8 + sheen) +
                          vec3(0.075, 0.085, 0.24) * normal.y +
                          vec3(0.25, 0.12, 0.1) * (1.0 - normal.y));
    float veil =
        max(1.0 - exp(-0.012 * haze * t), smoothstep(0.3 * kFar, kFar, t));
    light = mix(ground, light, veil);
  } else {
    vec2 overhead = ray.xz / (max(ray.y, 0.0) + 0.06);
    float streaks =
        smoothstep(0.5, 0.85,
                   clouds(overhead * vec2(0.35, 0.9) + 0.02 * iTime)) *
        smoothstep(0.0, 0.07, ray.y);
    light += vec3(0.7, 0.22, 0.12) * streaks *
             (0.25 + pow(max(dot(ray, sun), 0.0), 6.0));
    light += vec3(9, 6, 3) * smoothstep(0.99968, 0.99976, dot(ray, sun));
  }
  colour = develop(light, pixel);
}

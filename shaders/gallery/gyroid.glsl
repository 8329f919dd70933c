// A signed distance field: a ball cut from a gyroid, round a lamp. Drag to
// orbit.
#include "library/noise.glsl"

uniform float cells = 6.5;                 // 3..14
uniform float thickness = 0.03;            // 0.01..0.08
uniform vec3 metal = vec3(1.0, 0.7, 0.3);  // colour
uniform vec3 lamp = vec3(0.1, 0.7, 1.0);   // colour

const float kFloor = -1.12;
mat2 spin;

float field(vec3 p) {
  p.xz = spin * p.xz;
  p.xy = mat2(0.8, 0.6, -0.6, 0.8) * p.xy;
  vec3 q = p * cells + vec3(0, 0.3 * iTime, 0);
  float sheet = abs(dot(sin(q), cos(q.yzx))) / (1.5 * cells) - thickness;
  float shell = abs(length(p) - 0.9) - 0.1;
  vec2 both =
      vec2(sheet, shell) + 0.025;  // the edges are rounded by this much
  return length(max(both, 0.0)) + min(max(both.x, both.y), 0.0) - 0.025;
}

// The distance to the ball, or -1.
float march(vec3 from, vec3 ray) {
  float middle = -dot(from, ray);
  float half_chord = middle * middle - dot(from, from) + 1.02;
  if (half_chord < 0.0) return -1.0;
  half_chord = sqrt(half_chord);
  float t = max(middle - half_chord, 0.0);
  for (int i = 0; i < 64; i++) {
    float gap = field(from + ray * t);
    if (gap < 0.001) break;
    t += gap;
    if (t > middle + half_chord) return -1.0;
  }
  return t;
}

// How much of the lamp, at the origin, gets through the shell towards p.
float lamplight(vec3 p) {
  vec3 way = normalize(p);
  return smoothstep(-0.02, 0.05, min(field(0.84 * way), field(0.96 * way)));
}

vec3 studio(vec3 ray) {
  vec3 light = mix(vec3(0.012, 0.016, 0.03), vec3(0.16, 0.15, 0.17),
                   smoothstep(-0.1, 1.0, ray.y));
  light +=
      vec3(4.0, 3.6, 3.0) *
      smoothstep(0.72, 0.92, dot(ray, normalize(vec3(-0.6, 0.7, -0.45))));
  return light + vec3(1.6, 0.8, 0.5) *
                     smoothstep(0.75, 0.97,
                                dot(ray, normalize(vec3(0.9, 0.25, 0.1))));
}

vec3 shade_ball(vec3 p, vec3 ray) {
  const vec2 e = vec2(0.002, -0.002);
  vec3 normal =
      normalize(e.xyy * field(p + e.xyy) + e.yxy * field(p + e.yxy) +
                e.yyx * field(p + e.yyx) + e.xxx * field(p + e.xxx));
  vec3 mirrored = reflect(ray, normal), inward = -normalize(p);
  float open = clamp(field(p + 0.08 * mirrored) / 0.05, 0.15, 1.0) *
               smoothstep(0.75, 1.0, length(p));
  vec3 tint = mix(metal, vec3(1), pow(1.0 - abs(dot(ray, normal)), 5.0));
  vec3 light = tint * (studio(mirrored) * open +
                       0.07 * metal * open * (1.0 + normal.y));
  return light +
         lamp * (0.5 * pow(max(dot(normal, inward) + 0.25, 0.0), 2.0) +
                 0.5 * tint * pow(max(dot(mirrored, inward), 0.0), 8.0));
}

vec3 trace(vec3 eye, vec3 ray) {
  float t = march(eye, ray);
  float middle = -dot(eye, ray), miss = length(eye + ray * middle);
  vec3 glow = t < 0.0 || t > middle
                  ? (lamp + 0.25 * exp(-9.0 * miss)) * 0.045 /
                        (0.004 + miss * miss) * exp(-1.5 * miss)
                  : vec3(0);
  if (t > 0.0) return shade_ball(eye + ray * t, ray) + glow;
  vec3 light = vec3(0.008, 0.012, 0.024);
  if (ray.y < 0.0) {
    vec3 p = eye + ray * (kFloor - eye.y) / ray.y,
         up = ray * vec3(1, -1, 1);
    float mirror = march(p, up);
    light += 0.5 * lamp * lamplight(p) / pow(dot(p, p), 1.5) +
             vec3(0.03, 0.024, 0.02) * exp(-0.15 * dot(p, p));
    if (mirror > 0.0)
      light += 0.16 * shade_ball(p + up * mirror, up) * exp(-mirror);
  }
  return light + glow;
}

void mainImage(out vec4 colour, in vec2 pixel) {
  spin = turn(0.15 * iTime);
  vec2 look = iMouse.x > 0.0 ? iMouse.xy / iResolution.xy - 0.5 : vec2(0);
  mat2 pitch = turn(clamp(0.3 - 1.6 * look.y, -0.2, 1.4)),
       yaw = turn(-6.0 * look.x);
  vec3 eye = vec3(0, -0.12, -3.7), light = vec3(0);
  eye.yz = pitch * eye.yz;
  eye.xz = yaw * eye.xz;
  for (int i = 0; i < 2; i++) {
    vec3 ray = normalize(vec3(
        (2.0 * pixel + float(i) - 0.5 - iResolution.xy) / iResolution.y,
        2.7));
    ray.yz = pitch * ray.yz;
    ray.xz = yaw * ray.xz;
    light += 0.5 * min(trace(eye, ray), 3.0);
  }
  colour = develop(light, pixel);
}

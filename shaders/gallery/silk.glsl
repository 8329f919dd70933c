// The contours of a folded field, drawn as threads. fwidth() keeps each
// smooth, and fades those that crowd.
#include "library/noise.glsl"

uniform float threads = 46.0;               // 10..120
uniform float folding = 1.0;                // 0..2
uniform vec3 warp = vec3(0.03, 0.3, 0.62);  // colour
uniform vec3 weft = vec3(1.0, 0.3, 0.16);   // colour

float cloth(vec2 p) {
  float time = 0.12 * iTime;
  for (float k = 1.0; k < 5.0; k++) {
    p +=
        folding * 0.42 / k *
        sin(p.yx * (0.7 + 0.75 * k) + vec2(time * k, 1.3 - time) + 2.1 * k);
    p = turn(0.5) * p;
  }
  return 0.42 * p.y + 0.1 * sin(1.4 * p.x);
}

void mainImage(out vec4 colour, in vec2 pixel) {
  vec2 at = (2.0 * pixel - iResolution.xy) / iResolution.y;
  vec2 from_pointer =
      at - (2.0 * iMouse.xy - iResolution.xy) / iResolution.y;
  if (iMouse.z > 0.0)
    at += (turn(2.0 * exp(-7.0 * dot(from_pointer, from_pointer))) -
           mat2(1)) *
          from_pointer;

  float level = cloth(at), thread = level * threads;
  vec2 slope = vec2(dFdx(level), dFdy(level)) * iResolution.y;
  float round_thread = mix(pow(abs(sin(3.14159265 * thread)), 1.3), 0.58,
                           smoothstep(0.2, 0.6, fwidth(thread)));
  vec3 normal = normalize(vec3(slope * 0.9 * cos(9.0 * level), 1));
  float facing = max(dot(normal, normalize(vec3(-0.4, 0.6, 0.7))), 0.0);

  float shot = smoothstep(
      -0.5, 0.8,
      sin(5.0 * level + 0.6) + 0.5 * (hash(ivec2(floor(thread), 0)) - 0.5));
  vec3 dye = mix(warp, weft, shot * shot);
  vec3 light = dye * (0.03 + 0.6 * pow(facing, 3.0)) +
               (0.5 * dye + vec3(0.55, 0.48, 0.36)) * pow(facing, 36.0);
  colour = develop(light * (0.12 + round_thread), pixel);
}

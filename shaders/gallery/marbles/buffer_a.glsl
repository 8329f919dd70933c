// A path tracer. Each frame adds one path to a pixel's sum; alpha counts
// them. Drag to orbit.
// iChannel0: Buffer A, nearest
// hatviz steps: 47
// hatviz least scale: 0.6
#include "library/noise.glsl"

uniform float aperture = 0.05;             // 0..0.25
uniform float refraction = 1.5;            // 1..2.4
uniform vec3 glass = vec3(0.3, 0.8, 0.9);  // colour

const int kMatte = 0, kMetal = 1, kGlass = 2, kLacquer = 3;
struct Ball {
  vec2 place;
  float radius;
  int finish;
  vec3 tint;
};
const Ball kBalls[7] =
    Ball[](Ball(vec2(0.0, 0.0), 1.0, kGlass, vec3(1)),
           Ball(vec2(-2.1, 1.0), 0.85, kMetal, vec3(0.95, 0.66, 0.32)),
           Ball(vec2(2.0, 0.9), 0.75, kLacquer, vec3(0.7, 0.04, 0.03)),
           Ball(vec2(1.3, -1.1), 0.36, kMetal, vec3(0.85, 0.87, 0.9)),
           Ball(vec2(-1.35, -0.9), 0.4, kLacquer, vec3(0.02, 0.1, 0.42)),
           Ball(vec2(0.25, -1.75), 0.24, kGlass, vec3(1)),
           Ball(vec2(4.3, 3.6), 0.7, kLacquer, vec3(0.85, 0.55, 0.05)));
const vec3 kSun = normalize(vec3(-0.65, 0.62, 0.3)),
           kSunlight = vec3(19, 15.5, 11.5);
const float kSunCosine = 0.955;

uint seed;
float draw() {
  seed = scramble(seed + 0x9E3779B9u);
  return unit(seed);
}

// Evenly, among the directions whose cosine with the axis is at least
// `least`.
vec3 within_cone(vec3 axis, float least) {
  float z = mix(least, 1.0, draw()), angle = 6.2831853 * draw();
  vec3 side = normalize(cross(axis, vec3(0.31, 0.12, 0.94)));
  return axis * z + (side * cos(angle) + cross(axis, side) * sin(angle)) *
                        sqrt(max(1.0 - z * z, 0.0));
}

// The distance to what the ray meets; 1000 for the sky.
float nearest(vec3 from, vec3 ray, out vec3 normal, out int finish,
              out vec3 tint) {
  float best = ray.y < 0.0 ? min(-from.y / ray.y, 1000.0) : 1000.0;
  vec2 tile = floor(turn(0.6) * (from + ray * best).xz * 0.8);
  normal = vec3(0, 1, 0);
  finish = kMatte;
  tint = mix(mod(tile.x + tile.y, 2.0) < 0.5 ? vec3(0.56, 0.53, 0.48)
                                             : vec3(0.2, 0.21, 0.23),
             vec3(0.38), smoothstep(8.0, 30.0, best));
  for (int i = 0; i < kBalls.length(); i++) {
    Ball ball = kBalls[i];
    vec3 offset = from - vec3(ball.place.x, ball.radius, ball.place.y);
    float middle = -dot(offset, ray), square = middle * middle -
                                               dot(offset, offset) +
                                               ball.radius * ball.radius;
    if (square < 0.0) continue;
    float t = middle - sqrt(square) > 0.002 ? middle - sqrt(square)
                                            : middle + sqrt(square);
    if (t < 0.002 || t > best) continue;
    best = t;
    normal = (offset + ray * t) / ball.radius;
    finish = ball.finish;
    tint = ball.tint;
  }
  return best;
}

vec3 trace(vec3 from, vec3 ray) {
  vec3 light = vec3(0), carried = vec3(1), normal, tint, unused;
  bool sees_sun =
      true;  // after a matte bounce the sun has been counted already
  int finish;
  for (int bounce = 0; bounce < 7; bounce++) {
    float t = nearest(from, ray, normal, finish, tint);
    if (t > 999.0) {
      vec3 sky = mix(vec3(0.42, 0.38, 0.36), vec3(0.09, 0.16, 0.34),
                     sqrt(max(ray.y, 0.0)));
      return light +
             min(carried * (sky + (sees_sun && dot(ray, kSun) > kSunCosine
                                       ? kSunlight
                                       : vec3(0))),
                 5.0);
    }
    from += ray * t;
    bool is_inside = dot(ray, normal) > 0.0;
    if (is_inside) {
      normal = -normal;
      carried *= exp(-0.55 * t * (1.0 - glass));
    }
    sees_sun = true;
    float fresnel =
        0.04 + 0.96 * pow(1.0 - clamp(-dot(ray, normal), 0.0, 1.0), 5.0);
    vec3 bent =
        refract(ray, normal, is_inside ? refraction : 1.0 / refraction);
    if (finish == kMetal) {
      ray = within_cone(reflect(ray, normal), 0.999);
      carried *= mix(tint, vec3(1), fresnel);
    } else if (finish != kMatte &&
               (draw() < fresnel ||
                (finish == kGlass && bent == vec3(0)))) {
      ray = reflect(ray, normal);
    } else if (finish == kGlass) {
      ray = bent;
    } else {
      carried *= tint;
      vec3 to_sun = within_cone(kSun, kSunCosine);
      if (nearest(from, to_sun, unused, finish, tint) > 999.0)
        light += carried * kSunlight * 2.0 * (1.0 - kSunCosine) *
                 max(dot(normal, to_sun), 0.0);
      ray = normalize(normal * 1.001 + within_cone(normal, -1.0));
      sees_sun = false;
    }
  }
  return light;
}

void mainImage(out vec4 sum, in vec2 pixel) {
  // The corner texel remembers the settings, so that a change starts the
  // sum again.
  vec4 settings = vec4(
      iMouse.x + 4096.0 * iMouse.y, iResolution.x + 4096.0 * iResolution.y,
      aperture + 7.0 * refraction, dot(glass, vec3(1, 3, 9)));
  if (ivec2(pixel) == ivec2(0)) {
    sum = settings;
    return;
  }
  seed = scramble(uint(pixel.x) + 8192u * uint(pixel.y)) +
         scramble(uint(iFrame));
  vec2 look = iMouse.x > 0.0 ? iMouse.xy / iResolution.xy - 0.5 : vec2(0);
  vec3 focus =
      vec3((2.0 * (pixel + vec2(draw(), draw()) - 0.5) - iResolution.xy) /
               iResolution.y * 1.85,
           0);
  vec3 eye =
           vec3(turn(6.2831853 * draw()) * vec2(aperture * sqrt(draw()), 0),
                -6.5),
       ray = normalize(focus - eye);
  mat2 pitch = turn(clamp(0.33 - 1.2 * look.y, 0.02, 1.4)),
       yaw = turn(-6.0 * look.x);
  eye.yz = pitch * eye.yz;
  ray.yz = pitch * ray.yz;
  eye.xz = yaw * eye.xz;
  ray.xz = yaw * ray.xz;
  sum = vec4(trace(eye + vec3(0, 0.55, 0), ray), 1);
  if (texelFetch(iChannel0, ivec2(0), 0) == settings)
    sum += texelFetch(iChannel0, ivec2(pixel), 0);
}

// Hashes of integers, which unlike those made of sines are the same on
// every device.

uint scramble(uint x) {
  x = (x ^ x >> 16) * 0x45D9F3Bu;
  x = (x ^ x >> 16) * 0x45D9F3Bu;
  return x ^ x >> 16;
}

float unit(uint bits) { return float(bits >> 8) / 16777216.0; }

float hash(ivec2 cell) {
  return unit(
      scramble(uint(cell.x) * 0x9E3779B1u + uint(cell.y) * 0x85EBCA77u));
}

float noise(vec2 p) {
  ivec2 cell = ivec2(floor(p));
  vec2 t = fract(p);
  t = t * t * t * (10.0 + t * (6.0 * t - 15.0));
  return mix(mix(hash(cell), hash(cell + ivec2(1, 0)), t.x),
             mix(hash(cell + ivec2(0, 1)), hash(cell + 1), t.x), t.y);
}

mat2 turn(float angle) {
  return mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
}

float clouds(vec2 p) {
  float sum = 0.0;
  for (float weight = 0.5; weight > 0.02; weight *= 0.5) {
    sum += weight * noise(p);
    p = mat2(1.6, 1.2, -1.2, 1.6) * p + 7.0;
  }
  return sum;
}

// From light to the screen: a soft shoulder, gamma, darker corners, and
// dither against banding.
vec4 develop(vec3 light, vec2 pixel) {
  vec2 across = pixel / iResolution.xy - 0.5;
  light = max(light, 0.0) * (1.0 - 0.7 * dot(across, across));
  vec3 shown = light * (light + 0.12) / (light * (light + 0.62) + 0.22);
  return vec4(
      pow(shown, vec3(1.0 / 2.2)) + (hash(ivec2(pixel)) - 0.5) / 255.0, 1);
}

// The chemical v as a relief. A cubic B-spline gives its height and slope
// between the cells.
// iChannel0: Buffer D, nearest

vec3 relief(vec2 place) {
  vec2 t = fract(place - 0.5), s = 1.0 - t;
  mat4x2 weight = mat4x2(s * s * s, 4.0 + t * t * (3.0 * t - 6.0),
                         4.0 + s * s * (3.0 * s - 6.0), t * t * t) /
                  6.0;
  mat4x2 slope =
      mat4x2(-s * s, t * (3.0 * t - 4.0), s * (4.0 - 3.0 * s), t * t) / 2.0;
  vec3 sum = vec3(0);
  for (int y = 0; y < 4; y++) {
    for (int x = 0; x < 4; x++) {
      float v =
          cell_at(iChannel0, ivec2(floor(place - 0.5)) + ivec2(x, y) - 1).y;
      sum += v * vec3(slope[x].x * weight[y].y, weight[x].x * slope[y].y,
                      weight[x].x * weight[y].y);
    }
  }
  return sum;
}

void mainImage(out vec4 colour, in vec2 pixel) {
  vec2 place = pixel / iResolution.xy * vec2(grid());
  vec3 here = relief(place), normal = normalize(vec3(-15.0 * here.xy, 1)),
       lamp = normalize(vec3(-0.5, 0.6, 0.65));
  float raised = smoothstep(0.15, 0.21, here.z),
        hue = noise(place * 0.018 + 20.0);
  vec3 coral = mix(mix(vec3(0.75, 0.06, 0.13), vec3(1.0, 0.33, 0.07), hue),
                   vec3(1.0, 0.7, 0.45), smoothstep(0.27, 0.45, here.z));
  vec3 water = mix(vec3(0.002, 0.025, 0.06), vec3(0.0, 0.1, 0.13), hue) *
               (1.0 - 4.0 * min(here.z, 0.2));
  vec3 light = mix(
      water, coral * (0.1 + 0.75 * max(dot(normal, lamp), 0.0)), raised);
  light += 0.6 * raised * pow(max(reflect(-lamp, normal).z, 0.0), 26.0);
  colour = develop(light, pixel);
}

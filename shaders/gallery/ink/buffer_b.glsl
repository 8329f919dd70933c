// The amount of each of three inks.
// iChannel0: Buffer A, linear, clamp
// iChannel1: Buffer B, linear, clamp

void mainImage(out vec4 ink, in vec2 pixel) {
  vec2 scale = grid() / iResolution.xy, place = pixel / iResolution.y;
  vec2 halfway = pixel * scale - flow_at(iChannel0, pixel * scale).xy;
  ink =
      texture(iChannel1, (pixel - 2.0 * flow_at(iChannel0, halfway).xy / scale) /
                             iResolution.xy) *
      (1.0 - fade);
  for (int i = 0; i < 3; i++)
    ink[i] += 0.4 * blob(place - jet(i).xy, 0.028);
  if (iMouse.z > 0.0)
    ink.rgb += 0.12 * blob(place - iMouse.xy / iResolution.y, 0.02);
}

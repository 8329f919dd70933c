// The inks glow, and their edges catch the light.
// iChannel1: Buffer B, linear, clamp

void mainImage(out vec4 colour, in vec2 pixel) {
  vec3 ink = texture(iChannel1, pixel / iResolution.xy).rgb;
  vec3 beside =
      texture(iChannel1, pixel / iResolution.xy + vec2(-0.002, 0.004)).rgb;
  float edge =
      dot(ink - beside, vec3(1)) / (dot(ink + beside, vec3(1)) + 0.1);
  vec3 light = mat3(1.3, 0.07, 0.25, 0.02, 0.5, 1.2, 1.2, 0.55, 0.04) *
               pow(max(ink, 0.0), vec3(1.3));
  colour = develop(
      vec3(0.004, 0.006, 0.016) + 1.5 * light * (1.0 + 1.6 * edge), pixel);
}

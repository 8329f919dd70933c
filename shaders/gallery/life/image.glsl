// Young cells are gold and old ones blue, over the embers of those that
// have died.
// iChannel0: Buffer A, linear, clamp

void mainImage(out vec4 colour, in vec2 pixel) {
  vec2 place = pixel / iResolution.y * float(board().y);
  vec4 cell = texelFetch(iChannel0, ivec2(place), 0);
  float edge = length(max(abs(fract(place) - 0.5) - 0.24, 0.0)) - 0.19;
  float inside = smoothstep(0.7, -0.7, edge / fwidth(place.y));
  vec3 alive = mix(vec3(2.2, 1.1, 0.25), vec3(0.08, 0.65, 1.2),
                   smoothstep(1.0, 7.0, cell.y));
  vec3 ember = vec3(0.008, 0.01, 0.024) +
               vec3(0.75, 0.06, 0.2) * cell.z * cell.z +
               vec3(0.06, 0.01, 0.16) * cell.z;
  float halo = 0.0;
  for (int i = 0; i < 8; i++)
    halo += texture(iChannel0,
                    (place + turn(0.785398 * float(i)) * vec2(1.1, 0)) /
                        iResolution.xy)
                .x;
  colour = develop(inside * mix(ember, alive, cell.x) +
                       vec3(0.003, 0.004, 0.01) +
                       vec3(0.02, 0.009, 0.008) * halo,
                   pixel);
}

// xy is the velocity in cells a frame, z the pressure, and w the curl. The
// fluid is slightly compressible, so pressure needs no solver: it rises
// where the flow converges, and pushes back.
// iChannel0: Buffer A, linear, clamp

void mainImage(out vec4 flow, in vec2 cell) {
  if (any(greaterThan(cell, grid()))) return;
  vec2 from = cell - flow_at(iChannel0, cell).xy;
  vec4 east = flow_at(iChannel0, from + vec2(1, 0)),
       west = flow_at(iChannel0, from - vec2(1, 0));
  vec4 north = flow_at(iChannel0, from + vec2(0, 1)),
       south = flow_at(iChannel0, from - vec2(0, 1));
  vec4 around = 0.25 * (east + west + north + south);
  flow = mix(
      flow_at(iChannel0, from), around,
      0.025 + 0.5 * smoothstep(0.5, 1.0,
                              length(around.xy)));  // or shocks would form
  flow.z = 0.998 * around.z - 0.25 * (east.x - west.x + north.y - south.y);
  flow.xy -= 0.5 * vec2(east.z - west.z, north.z - south.z);
  flow.w = 0.5 * (east.y - west.y - north.x + south.x);

  // Interpolation wears eddies down, and this pushes them round again.
  vec2 to_eddy =
      vec2(abs(north.w) - abs(south.w), abs(west.w) - abs(east.w));
  flow.xy += swirl * flow.w * to_eddy / (length(to_eddy) + 0.01);

  vec2 place = cell / grid().y;
  for (int i = 0; i < 3; i++)
    flow.xy =
        mix(flow.xy, 0.6 * jet(i).zw, 0.5 * blob(place - jet(i).xy, 0.04));
  vec2 drag = (iMouse.xy - abs(iMouse.zw)) / iResolution.y;
  if (iMouse.z > 0.0)
    flow.xy = mix(flow.xy, 0.6 * drag / (length(drag) + 0.02),
                  0.5 * blob(place - iMouse.xy / iResolution.y, 0.04));
  flow.xy = clamp(0.998 * flow.xy, -1.0, 1.0) * step(1.0, cell) *
            step(cell, grid() - 1.0);
}

// x is 1 for a live cell, y the generations that it has lived, and z the
// glow that it leaves.
// iChannel0: Buffer A, nearest
// iChannel1: keyboard

bool is_pressed(int key) {
  return texelFetch(iChannel1, ivec2(key, 1), 0).x > 0.5;
}

void mainImage(out vec4 state, in vec2 pixel) {
  ivec2 cell = ivec2(pixel), size = board();
  if (any(greaterThanEqual(cell, size)) || is_pressed(67)) return;
  state = texelFetch(iChannel0, cell, 0);
  if (iFrame == 0 || is_pressed(78)) {
    state = vec4(hash(cell + 1000 * iFrame) < 0.3, 0, 0, 0);
  } else if (iFrame % max(frames, 1) == 0) {
    float neighbours = -state.x;
    for (int i = 0; i < 9; i++)
      neighbours +=
          texelFetch(iChannel0,
                     (cell + size + ivec2(i % 3, i / 3) - 1) % size, 0)
              .x;
    state.x =
        float(neighbours == 3.0 || (neighbours == 2.0 && state.x == 1.0));
    state.y = state.x * (state.y + 1.0);
    state.z = mix(state.z, state.x, 0.09);
  }
  if (iMouse.z > 0.0 &&
      distance(pixel, iMouse.xy / iResolution.y * float(size.y)) < 2.5)
    state.x = float(hash(cell + iFrame) < 0.5);
}

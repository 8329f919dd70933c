// iChannel0: Buffer B, nearest
void mainImage(out vec4 state, in vec2 pixel) {
  state = react(iChannel0, pixel);
}

// iChannel0: Buffer D, nearest
void mainImage(out vec4 state, in vec2 pixel) {
  state = react(iChannel0, pixel);
}

#version 330 core
// One rectangle, drawn as a strip of four vertices with no vertex buffer.
uniform vec4 area;    // left, top, right, bottom, as fractions of the framebuffer
uniform vec4 source;  // likewise, of the texture
out vec2 texture_position;

void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  texture_position = mix(source.xy, source.zw, corner);
  gl_Position = vec4(mix(area.xy, area.zw, corner) * vec2(2, -2) + vec2(-1, 1), 0, 1);
}

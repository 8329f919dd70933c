#version 330 core
// Dear ImGui's triangles, whose positions are framebuffer pixels with y down.
uniform vec2 framebuffer_size;
layout(location = 0) in vec2 position;
layout(location = 1) in vec2 atlas_in;
layout(location = 2) in vec4 tint_in;
out vec2 atlas_position;
out vec4 tint;

void main() {
  atlas_position = atlas_in;
  tint = tint_in;
  gl_Position = vec4(position / framebuffer_size * vec2(2, -2) + vec2(-1, 1), 0, 1);
}

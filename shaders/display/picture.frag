#version 330 core
// The kernel's pixels are sRGB already, and reach the screen unchanged.
uniform sampler2D picture;
in vec2 texture_position;
out vec4 colour;

void main() {
  colour = texture(picture, texture_position);
}

#version 330 core
// Text and shapes are the font atlas, tinted.
uniform sampler2D atlas;
in vec2 atlas_position;
in vec4 tint;
out vec4 colour;

void main() {
  colour = tint * texture(atlas, atlas_position);
}

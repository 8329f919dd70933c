#version 330 core
// A surface, scaled and upside down, so that it reads back with its top row first.
uniform sampler2D surface;
uniform vec2 size;
out vec4 colour;

void main() {
  vec2 place = gl_FragCoord.xy / size;
  colour = vec4(texture(surface, vec2(place.x, 1.0 - place.y)).rgb, 1);
}

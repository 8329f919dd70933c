#include "shaders/display/picture_painter.hpp"

#include <glad/gl.h>

#include <algorithm>

#include "embedded/picture_frag.hpp"
#include "embedded/picture_vert.hpp"

namespace hatviz {

PicturePainter::PicturePainter()
    : program_(gl::make_program(embedded::picture_vert(), embedded::picture_frag())),
      no_vertices_(gl::make_vertex_array()) {}

void PicturePainter::clear(Size framebuffer_size) {
  framebuffer_size_ = framebuffer_size;
  glViewport(0, 0, framebuffer_size.width, framebuffer_size.height);
  glClearColor(0.03F, 0.035F, 0.055F, 1);
  glClear(GL_COLOR_BUFFER_BIT);
}

void PicturePainter::paint(const gl::Texture& texture, double scale, Point shift) const {
  // Clipped here, in double: after a few turns of the wheel the corners are too far away for a float.
  const Point extent{texture.size().width * scale, texture.size().height * scale};
  const Point low{std::max(shift.x, 0.0), std::max(shift.y, 0.0)};
  const Point high{std::min<double>(shift.x + extent.x, framebuffer_size_.width),
                   std::min<double>(shift.y + extent.y, framebuffer_size_.height)};
  if (low.x >= high.x || low.y >= high.y) return;
  const auto set = [&](const char* name, Point origin, Point size) {
    glUniform4f(glGetUniformLocation(program_.get(), name), static_cast<float>((low.x - origin.x) / size.x),
                static_cast<float>((low.y - origin.y) / size.y),
                static_cast<float>((high.x - origin.x) / size.x),
                static_cast<float>((high.y - origin.y) / size.y));
  };
  glUseProgram(program_.get());
  set("area", {},
      {static_cast<double>(framebuffer_size_.width), static_cast<double>(framebuffer_size_.height)});
  set("source", shift, extent);
  glBindTexture(GL_TEXTURE_2D, texture.name());
  for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER}) {
    glTexParameteri(GL_TEXTURE_2D, filter, scale == 1 ? GL_NEAREST : GL_LINEAR);
  }
  glBindVertexArray(no_vertices_.get());
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

}  // namespace hatviz

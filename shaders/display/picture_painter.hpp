// Draws pictures into the bound framebuffer, shifted and scaled.
#pragma once

#include "interop/gl/objects.hpp"

namespace hatviz {

class PicturePainter {
 public:
  PicturePainter();

  /// Starts a frame, filled with the backdrop.
  void clear(Size framebuffer_size);
  /// Texel (x, y) goes to (x, y)·scale + shift.
  void paint(const gl::Texture& texture, double scale, Point shift) const;

 private:
  gl::Name program_;
  gl::Name no_vertices_;
  Size framebuffer_size_;
};

}  // namespace hatviz

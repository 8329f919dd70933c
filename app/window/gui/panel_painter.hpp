// Draws what Dear ImGui has laid out.
#pragma once

#include <imgui.h>

#include <optional>

#include "interop/gl/objects.hpp"

namespace hatviz {

ImTextureID texture_id(const gl::Texture& texture);

class PanelPainter {
 public:
  PanelPainter();

  /// Builds the atlas of ImGui's fonts and takes a copy of it.
  void load_fonts();
  /// Over what the bound framebuffer holds.
  void paint(const ImDrawData& data) const;

 private:
  gl::Name program_;
  gl::Name layout_;
  gl::Name vertices_;
  gl::Name indices_;
  std::optional<gl::Texture> atlas_;
};

}  // namespace hatviz

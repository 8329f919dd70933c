#include "app/window/gui/panel_painter.hpp"

#include <glad/gl.h>

#include <bit>
#include <cstddef>

#include "embedded/panels_frag.hpp"
#include "embedded/panels_vert.hpp"

namespace hatviz {
namespace {

/// GL takes offsets into its buffers as pointers.
const void* as_offset(size_t bytes) {
  return std::bit_cast<const void*>(bytes);
}

}  // namespace

// ImTextureID is a pointer up to ImGui 1.91.3, and a 64-bit integer after it.
ImTextureID texture_id(const gl::Texture& texture) {
  return std::bit_cast<ImTextureID>(uint64_t{texture.name()});
}

PanelPainter::PanelPainter()
    : program_(gl::make_program(embedded::panels_vert(), embedded::panels_frag())),
      layout_(gl::make_vertex_array()),
      vertices_(gl::make_buffer()),
      indices_(gl::make_buffer()) {
  glBindVertexArray(layout_.get());
  glBindBuffer(GL_ARRAY_BUFFER, vertices_.get());
  glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices_.get());
  glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, sizeof(ImDrawVert), as_offset(offsetof(ImDrawVert, pos)));
  glVertexAttribPointer(1, 2, GL_FLOAT, GL_FALSE, sizeof(ImDrawVert), as_offset(offsetof(ImDrawVert, uv)));
  glVertexAttribPointer(2, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(ImDrawVert),
                        as_offset(offsetof(ImDrawVert, col)));
  for (const GLuint attribute : {0, 1, 2}) glEnableVertexAttribArray(attribute);
}

void PanelPainter::load_fonts() {
  ImFontAtlas& fonts = *ImGui::GetIO().Fonts;
  unsigned char* pixels = nullptr;
  Size size;
  fonts.GetTexDataAsRGBA32(&pixels, &size.width, &size.height);
  atlas_ = gl::Texture(size, pixels);
  fonts.SetTexID(texture_id(*atlas_));
}

void PanelPainter::paint(const ImDrawData& data) const {
  glUseProgram(program_.get());
  glUniform2f(glGetUniformLocation(program_.get(), "framebuffer_size"), data.DisplaySize.x,
              data.DisplaySize.y);
  glBindVertexArray(layout_.get());
  glBindBuffer(GL_ARRAY_BUFFER, vertices_.get());
  glEnable(GL_BLEND);
  glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  glEnable(GL_SCISSOR_TEST);
  for (int i = 0; i < data.CmdListsCount; ++i) {
    const ImDrawList& list = *data.CmdLists[i];
    glBufferData(GL_ARRAY_BUFFER, list.VtxBuffer.size_in_bytes(), list.VtxBuffer.Data, GL_STREAM_DRAW);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, list.IdxBuffer.size_in_bytes(), list.IdxBuffer.Data,
                 GL_STREAM_DRAW);
    for (const ImDrawCmd& command : list.CmdBuffer) {
      const ImVec4 clip = command.ClipRect;
      if (command.ElemCount == 0 || clip.z <= clip.x || clip.w <= clip.y) continue;
      glScissor(static_cast<GLint>(clip.x), static_cast<GLint>(data.DisplaySize.y - clip.w),
                static_cast<GLsizei>(clip.z - clip.x), static_cast<GLsizei>(clip.w - clip.y));
      glBindTexture(GL_TEXTURE_2D, static_cast<GLuint>(std::bit_cast<uint64_t>(command.GetTexID())));
      glDrawElementsBaseVertex(GL_TRIANGLES, static_cast<GLsizei>(command.ElemCount),
                               sizeof(ImDrawIdx) == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT,
                               as_offset(command.IdxOffset * sizeof(ImDrawIdx)),
                               static_cast<GLint>(command.VtxOffset));
    }
  }
  glDisable(GL_SCISSOR_TEST);
  glDisable(GL_BLEND);
}

}  // namespace hatviz

// A field of one line, for the editor's own bars. Unlike ImGui's it takes keys from the moment that it is
// asked for, so nothing is lost of what is typed straight after Ctrl+F.
#pragma once

#include "app/window/editor/keys.hpp"
#include "app/window/gui/gui.hpp"

namespace hatviz::editor {

class LineField {
 public:
  /// It is marked as `name`, and shows `hint` while it is empty.
  LineField(std::string_view name, std::string_view hint) : name_(name), hint_(hint) {}

  const std::string& text() const { return document_.text(); }
  /// Selects it too, so that typing replaces it.
  void set_text(std::string_view text);

  /// Returns whether the text has changed.
  bool press(const Keystroke& keystroke, const Clipboard& clipboard);
  /// Returns whether it was clicked.
  bool draw(Gui& gui, float width, bool has_keyboard);

 private:
  float width_up_to(size_t offset) const;
  size_t offset_at(float x) const;

  std::string_view name_;
  std::string_view hint_;
  Document document_;
  float scroll_ = 0;
};

}  // namespace hatviz::editor

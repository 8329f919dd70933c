// A text field that keeps the keyboard while its dialog is open, and gives its text as it is typed.
#pragma once

#include <string>

#include "app/window/gui/gui.hpp"

namespace hatviz::finding {

class SearchField {
 public:
  /// Empties it. What is typed in this frame is left out: that is the key that opened the dialog.
  void clear();
  /// True if the text has changed. With `holds_caret`, this frame's arrow key is meant for something else.
  bool draw(Gui& gui, std::string_view name, const char* hint, bool holds_caret = false);

  std::string text() const { return text_ + early_; }
  /// With nothing selected.
  bool is_caret_at_end() const { return is_caret_at_end_; }

 private:
  static int follow(ImGuiInputTextCallbackData* data);

  std::string text_;
  std::string early_;  ///< typed in the frames that ImGui takes to give the field the keyboard
  int generation_ = 0;
  bool is_fresh_ = true;
  bool was_active_ = false;
  bool moves_caret_to_end_ = false;
  bool is_caret_at_end_ = true;
};

}  // namespace hatviz::finding

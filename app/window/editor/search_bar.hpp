// The bar above the text, which finds, replaces, or goes to a line.
#pragma once

#include "app/window/editor/line_field.hpp"
#include "app/window/editor/search.hpp"

namespace hatviz::editor {

class SearchBar {
 public:
  enum class Mode { closed, find, replace, go_to_line };

  explicit SearchBar(Document& document) : document_(document), search_(document) {}

  /// Takes the keyboard from the text. What is selected there becomes the query.
  void open(Mode mode);
  void close();
  Mode mode() const { return mode_; }
  bool has_keyboard() const { return focused_ != nullptr; }
  void leave_keyboard() { focused_ = nullptr; }

  /// Empty unless it is searching.
  std::span<const Span> matches() const;
  /// "3 of 12", or what else it has to report.
  std::string status() const;
  /// To the next match of the last query, even while it is closed.
  void find_again(bool backwards);

  /// While it has the keyboard.
  void press(const Keystroke& keystroke, const Clipboard& clipboard);
  /// `is_active` tells whether the editor has the keyboard.
  void draw(Gui& gui, bool is_active);

 private:
  void press_enter(const Keystroke& keystroke);
  void replace_all();
  void draw_field(Gui& gui, LineField& field, float width, bool is_active);
  void draw_status(Gui& gui, float width) const;
  void draw_find_buttons(Gui& gui);
  void draw_replace_row(Gui& gui, float field_width, bool is_active);

  Document& document_;
  Search search_;
  Mode mode_ = Mode::closed;
  LineField query_{"find text", "Find"};
  LineField replacement_{"replacement", "Replace with"};
  LineField line_{"line number", "Go to line"};
  LineField* focused_ = nullptr;
  bool matches_case_ = false;
  size_t replaced_ = 0;
  uint64_t replaced_at_ = 0;  ///< the revision that replace_all() left
};

}  // namespace hatviz::editor

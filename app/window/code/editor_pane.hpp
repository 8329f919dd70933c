// The pane that holds the user's code, with a tab for each text, or the code that was made from it.
#pragma once

#include "app/window/code/code_editor.hpp"
#include "app/window/editor/text_editor.hpp"

namespace hatviz {

class EditorPane {
 public:
  EditorPane(CodeEditor& code, std::map<std::string, double>& remembered)
      : code_(code), remembered_(remembered) {}

  /// Opens the pane at a text, once that has loaded, and gives it the keyboard. Line 0 leaves the caret
  /// alone.
  void show(const std::string& name, int line = 0);
  /// The code that loads next is a copy of this, so the user goes on where they were.
  void expect_copy() { copied_in_frame_ = ImGui::GetFrameCount(); }
  bool is_on_show(const SourceText& source) const { return !shows_generated_ && source.file_name == tab_; }

  /// Fills the current window. `backend` names what compiles the generated code. Returns whether Save was
  /// clicked.
  bool draw(Gui& gui, std::string_view backend);
  void probe(std::map<std::string, Value>& facts) const;

  bool is_shown = false;

 private:
  struct WantedLine {
    std::string name;
    int line;
  };

  /// Returns whether the texts are there to be shown.
  bool follow_subject();
  const SourceText& current_text();
  editor::TextEditor& editor_of(const SourceText& source);
  void choose(const SourceText& source);
  void draw_tabs(Gui& gui, float width);
  void draw_corner_buttons(Gui& gui, bool has_texts);
  bool draw_source(Gui& gui, const SourceText& source);
  void draw_generated(Gui& gui, const SourceText& source, std::string_view backend);

  CodeEditor& code_;
  std::map<std::string, double>& remembered_;
  std::string subject_;
  std::map<std::string, editor::TextEditor> editors_;  ///< by tab
  std::string tab_;
  std::string generated_tab_;
  bool shows_generated_ = false;
  std::optional<WantedLine> wanted_;
  std::optional<int> copied_in_frame_;  ///< until the copy has loaded
  bool had_keyboard_ = false;
};

}  // namespace hatviz

// The palette: a field that finds anything by its name.
#pragma once

#include "app/window/finding/commands.hpp"

namespace hatviz::finding {

class PaletteDialog {
 public:
  explicit PaletteDialog(Session& session) : session_(session) {}

  void show(std::vector<PaletteCommand> commands);
  /// Keeps the query and the selection.
  void update(std::vector<PaletteCommand> commands);
  void hide() { is_open_ = false; }
  bool is_open() const { return is_open_; }
  /// Null if nothing fits.
  const PaletteCommand* selected() const { return found_.empty() ? nullptr : &found_[selected_].command; }

  /// `key` is the GLFW key that went down in this frame, or 0. Gives the command that was chosen.
  std::optional<PaletteCommand> draw(Gui& gui, Thumbnails& thumbnails, int key);

 private:
  void search();
  /// Returns whether one was clicked, which is then the selection.
  bool draw_list(Gui& gui, Thumbnails& thumbnails, int key);

  Session& session_;
  bool is_open_ = false;
  std::vector<PaletteCommand> commands_;
  std::vector<FoundCommand> found_;
  size_t selected_ = 0;
  bool shows_selection_ = false;
  SearchField field_;
};

}  // namespace hatviz::finding

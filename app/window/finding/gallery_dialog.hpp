// The gallery: everything that can be opened, as pictures.
#pragma once

#include "app/window/finding/sections.hpp"

namespace hatviz::finding {

class GalleryDialog {
 public:
  void show(std::vector<GallerySection> sections);
  /// Keeps the filter, the selection and the scroll position.
  void update(std::vector<GallerySection> sections);
  void hide() { is_open_ = false; }
  bool is_open() const { return is_open_; }
  /// Null if there is none.
  const GalleryItem* selected() const;

  /// `key` is the GLFW key that went down in this frame, or 0. Gives what the user has asked for, if
  /// anything.
  std::function<void()> draw(Gui& gui, Thumbnails& thumbnails, int key);

 private:
  /// Returns the card that fits best.
  std::optional<size_t> filter();
  void draw_index(Gui& gui, ImVec2 size);

  bool is_open_ = false;
  std::vector<GallerySection> sections_;
  // What the filter leaves of them.
  std::vector<CardGroup> groups_;
  std::vector<const GalleryItem*> cards_;
  SearchField field_;
  CardGrid grid_{164};
};

}  // namespace hatviz::finding

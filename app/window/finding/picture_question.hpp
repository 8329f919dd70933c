// Asks what a picture is for, when the example on show could use it and so could another.
#pragma once

#include "app/window/extension.hpp"
#include "app/window/finding/thumbnails.hpp"

namespace hatviz::finding {

class PictureQuestion {
 public:
  explicit PictureQuestion(const WindowParts& parts) : parts_(parts) {}

  /// Returns whether there is a question to ask about these files. Throws InputError.
  bool ask_about(const std::vector<fs::path>& paths);
  void hide() { is_open_ = false; }
  bool is_open() const { return is_open_; }
  /// Acts on the answer. `key` is the GLFW key that went down in this frame, or 0.
  void draw(Thumbnails& thumbnails, int key);

 private:
  const WindowParts& parts_;
  bool is_open_ = false;
  fs::path picture_;
  std::vector<const Parameter*> slots_;
  std::string other_use_;
};

}  // namespace hatviz::finding

// How the user likes code to be shown. Every editor shares these, and they last between runs.
#pragma once

#include <map>
#include <string>

#include "app/window/editor/document.hpp"

namespace hatviz::editor {

class Preferences {
 public:
  explicit Preferences(std::map<std::string, double>& remembered) : remembered_(remembered) {}

  int zoom_percent() const;
  /// To the next larger size for each step, or smaller if they are negative.
  void zoom_by(int steps);
  void reset_zoom();

  /// At first a text that can be edited wraps, and one that is only read scrolls sideways.
  bool wraps(Access access) const;
  void toggle_wrapping(Access access);

 private:
  std::map<std::string, double>& remembered_;
};

}  // namespace hatviz::editor

// What an editor's owner shows with the text. Here lines count from 1, as they do in a compiler's messages.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace hatviz::editor {

struct LineError {
  int line;
  std::string message;
};

struct MarginNote {
  std::string text{};
  float heat = 0;  ///< from 0 to 1
};

struct Annotations {
  std::vector<LineError> errors{};
  /// The lines that stand out, such as one kernel of a file; 0 for none.
  int first_highlighted = 0;
  int last_highlighted = 0;
  /// A column left of the line numbers, so many characters wide. Only the lines in view are asked for.
  size_t margin_columns = 0;
  std::function<MarginNote(int line)> margin{};
};

}  // namespace hatviz::editor

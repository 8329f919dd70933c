// Draws the rows of a document that are in view, with its gutter.
#pragma once

#include <span>

#include "app/window/editor/annotations.hpp"
#include "app/window/editor/document.hpp"
#include "app/window/gui/gui.hpp"

namespace hatviz::editor {

/// Where the rows and columns lie, in whole pixels so that every letter is sharp.
struct Grid {
  Gui::Area area{};        ///< of the gutter and the text
  ImVec2 cell{1, 1};       ///< the size of one
  float margin_right = 0;  ///< the gutter is the margin, and then the line numbers
  float text_left = 0;
  size_t first_row = 0;  ///< the first in view
  ImVec2 origin{};       ///< of that row's column 0

  ImVec2 corner_of(Cell place) const {
    const auto rows = static_cast<ptrdiff_t>(place.row) - static_cast<ptrdiff_t>(first_row);
    return origin + ImVec2(static_cast<float>(place.column) * cell.x, static_cast<float>(rows) * cell.y);
  }
};

/// The rows of errors' messages, by the line above them.
using ErrorRows = std::map<size_t, std::vector<std::string>>;

/// All that is drawn besides the document itself.
struct Overlays {
  const Annotations& annotations;
  const ErrorRows& errors;
  std::span<const Span> matches;
  std::optional<BracketPair> brackets;
  bool shows_caret;
};

/// Into the current window, in the current font.
void paint_text(const Document& document, const Grid& grid, const Overlays& overlays);

}  // namespace hatviz::editor

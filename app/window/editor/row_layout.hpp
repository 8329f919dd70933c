// Where a text lies on a grid. A line takes one row, or several if it wraps, and may have a gap below it.
#pragma once

#include <map>

#include "app/window/editor/text_buffer.hpp"

namespace hatviz::editor {

/// The part of a line that is on one row.
struct LinePart {
  Span span;      ///< within the line
  size_t column;  ///< at which it starts
};

/// Breaks a line between words where it can, with a hanging indent. A blank may hang one column over the
/// edge. With 0 columns the line stays whole.
std::vector<LinePart> wrap_line(std::string_view line, size_t columns);

struct Wrapping {
  size_t columns = 0;             ///< as for wrap_line()
  bool keeps_code_whole = false;  ///< only lines that are all comment wrap

  bool operator==(const Wrapping&) const = default;
};

struct Cell {
  size_t row;
  size_t column;

  bool operator==(const Cell&) const = default;
};

class RowLayout {
 public:
  using Gaps = std::map<size_t, size_t>;  ///< the rows to leave free, by the line above them

  explicit RowLayout(const TextBuffer& buffer) : buffer_(buffer) {}

  void arrange(Wrapping wrapping, const Gaps& gaps);
  void follow(const LineChange& change);

  size_t row_count() const { return first_rows_.back(); }
  /// In columns, among those that do not wrap.
  size_t widest_whole_line() const { return widest_whole_line_; }
  size_t first_row_of(size_t line) const { return first_rows_[line]; }
  /// The last line, for a row below the text.
  size_t line_at(size_t row) const;
  std::vector<LinePart> parts_of(size_t line) const;

  Cell cell_of(size_t offset) const;
  /// The nearest place for a caret.
  size_t offset_at(Cell cell) const;
  /// Likewise, some rows down, or up if `rows` is negative. It steps over gaps, and stops at the text's ends.
  size_t offset_below(Cell cell, ptrdiff_t rows) const;

 private:
  struct LineSize {
    size_t rows;
    size_t columns;  ///< before wrapping
  };

  size_t count_rows(size_t line, size_t line_columns) const;
  void add_up();

  const TextBuffer& buffer_;
  Wrapping wrapping_;
  Gaps gaps_;
  std::vector<LineSize> sizes_{{1, 0}};
  std::vector<size_t> first_rows_{0, 1};  ///< of each line, and then the number of rows
  size_t widest_whole_line_ = 0;
};

}  // namespace hatviz::editor

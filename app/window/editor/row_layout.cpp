#include "app/window/editor/row_layout.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace hatviz::editor {
namespace {

constexpr size_t kHangingColumns = 4;
constexpr size_t kCommentMarkColumns = 3;

bool is_comment_line(std::string_view line) {
  return line.substr(indent_of(line).size()).starts_with("//");
}

/// Where a row ends that starts at this offset and column. It takes one character at least.
size_t end_of_row(std::string_view line, size_t begin, size_t column, size_t columns) {
  size_t end = begin;
  for (; end < line.size(); end = next_character(line, end)) {
    column = column_after(column, line[end]);
    if (column > columns + (is_blank(line[end]) ? 1 : 0) && end > begin) break;
  }
  if (end == line.size()) return end;
  // After a blank in the second half of the row, or else after the last blank or mark, or else where it is
  // full.
  const size_t text_begin = begin + indent_of(line.substr(begin, end - begin)).size();
  std::optional<size_t> fallback;
  for (size_t at = end; at > text_begin; --at) {
    const char before = line[at - 1];
    if (is_blank(line[at])) continue;
    if (is_blank(before) && 2 * (at - begin) > end - begin) return at;
    if (!fallback && std::string_view(" \t,;(=*+").find(before) != std::string_view::npos) fallback = at;
  }
  return fallback.value_or(end);
}

}  // namespace

std::vector<LinePart> wrap_line(std::string_view line, size_t columns) {
  if (columns == 0) return {{{0, line.size()}, 0}};
  const size_t step = is_comment_line(line) ? kCommentMarkColumns : kHangingColumns;
  const size_t hanging = std::min(column_after(0, indent_of(line)) + step, columns / 2);
  std::vector<LinePart> parts{{{0, end_of_row(line, 0, 0, columns)}, 0}};
  for (size_t at = 0; (at = parts.back().span.end) < line.size();)
    parts.push_back({{at, end_of_row(line, at, hanging, columns)}, hanging});
  return parts;
}

void RowLayout::arrange(Wrapping wrapping, const Gaps& gaps) {
  if (wrapping == wrapping_ && gaps == gaps_) return;
  gaps_ = gaps;
  const bool is_rewrapped = std::exchange(wrapping_, wrapping) != wrapping;
  for (size_t line = 0; is_rewrapped && line < sizes_.size(); ++line)
    sizes_[line].rows = count_rows(line, sizes_[line].columns);
  add_up();
}

void RowLayout::follow(const LineChange& change) {
  const auto first = sizes_.begin() + static_cast<ptrdiff_t>(change.first);
  sizes_.insert(sizes_.erase(first, first + static_cast<ptrdiff_t>(change.removed)), change.added, {});
  for (size_t line = change.first; line < change.first + change.added; ++line) {
    const size_t columns = column_after(0, buffer_.line(line));
    sizes_[line] = {count_rows(line, columns), columns};
  }
  add_up();
}

std::vector<LinePart> RowLayout::parts_of(size_t line) const {
  const std::string_view text = buffer_.line(line);
  return wrap_line(text, wrapping_.keeps_code_whole && !is_comment_line(text) ? 0 : wrapping_.columns);
}

size_t RowLayout::count_rows(size_t line, size_t line_columns) const {
  return wrapping_.columns == 0 || line_columns <= wrapping_.columns ? 1 : parts_of(line).size();
}

void RowLayout::add_up() {
  first_rows_.resize(sizes_.size() + 1);
  widest_whole_line_ = 0;
  auto gap = gaps_.begin();
  for (size_t line = 0; line < sizes_.size(); ++line) {
    first_rows_[line + 1] = first_rows_[line] + sizes_[line].rows;
    if (gap != gaps_.end() && gap->first == line) first_rows_[line + 1] += (gap++)->second;
    if (sizes_[line].rows == 1) widest_whole_line_ = std::max(widest_whole_line_, sizes_[line].columns);
  }
}

size_t RowLayout::line_at(size_t row) const {
  const auto next = std::upper_bound(first_rows_.begin(), first_rows_.end() - 1, row);
  return static_cast<size_t>(next - first_rows_.begin()) - 1;
}

Cell RowLayout::cell_of(size_t offset) const {
  const size_t line = buffer_.line_at(offset);
  const size_t start = buffer_.span_of(line).begin;
  const std::vector<LinePart> parts = parts_of(line);
  size_t i = parts.size() - 1;
  while (start + parts[i].span.begin > offset) --i;
  return {first_rows_[line] + i,
          column_after(parts[i].column, buffer_.text({start + parts[i].span.begin, offset}))};
}

size_t RowLayout::offset_at(Cell cell) const {
  const size_t line = line_at(cell.row);
  const std::string_view text = buffer_.line(line);
  const std::vector<LinePart> parts = parts_of(line);
  const LinePart& part = parts[std::min(cell.row - first_rows_[line], parts.size() - 1)];
  // The end of a row that wraps is the start of the next, so the caret stops before it.
  const size_t last = &part == &parts.back() ? part.span.end : previous_character(text, part.span.end);
  size_t at = part.span.begin;
  for (size_t column = part.column; at < last; at = next_character(text, at)) {
    const size_t next = column_after(column, text[at]);
    if (2 * cell.column < column + next) break;
    column = next;
  }
  return buffer_.span_of(line).begin + at;
}

size_t RowLayout::offset_below(Cell cell, ptrdiff_t rows) const {
  if (static_cast<ptrdiff_t>(cell.row) + rows < 0) return 0;
  cell.row += static_cast<size_t>(rows);
  const size_t line = line_at(cell.row);
  if (rows > 0 && cell.row >= first_rows_[line] + sizes_[line].rows) cell.row = first_rows_[line + 1];
  return cell.row < row_count() ? offset_at(cell) : buffer_.text().size();
}

}  // namespace hatviz::editor

// A text that is being edited. Every change goes through here, which keeps its selection, history, syntax and
// rows in step.
#pragma once

#include <optional>

#include "app/window/editor/history.hpp"
#include "app/window/editor/row_layout.hpp"
#include "app/window/editor/syntax.hpp"

namespace hatviz::editor {

enum class Access { editable, read_only };

class Document {
 public:
  explicit Document(std::string_view text = "", Language language = Language::cuda,
                    Access access = Access::editable);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  const std::string& text() const { return buffer_.text(); }
  const TextBuffer& buffer() const { return buffer_; }
  const Syntax& syntax() const { return syntax_; }
  const RowLayout& rows() const { return rows_; }
  void arrange(Wrapping wrapping, const RowLayout::Gaps& gaps = {}) { rows_.arrange(wrapping, gaps); }
  bool is_read_only() const { return access_ == Access::read_only; }

  const Selection& selection() const { return selection_; }
  std::string_view selected_text() const { return buffer_.text(selection_.span()); }
  size_t caret() const { return selection_.caret; }
  size_t caret_line() const { return buffer_.line_at(caret()); }
  void select(Selection selection);
  void move_caret(size_t offset, bool extends = false);
  /// Down, or up if `count` is negative. The caret finds its column again after a short line.
  void move_caret_by_rows(ptrdiff_t count, bool extends);

  // These do nothing to a read-only text. Without `after`, the caret follows what is inserted.
  void replace(Span span, std::string_view inserted, EditKind kind = EditKind::other,
               std::optional<Selection> after = std::nullopt);
  void undo();
  void redo();

  /// Takes a version from elsewhere, as a step that can be undone. The caret stays with the text round it.
  void set_text(std::string_view text);

 private:
  void apply(Span span, std::string_view inserted, Selection after);

  TextBuffer buffer_;
  Syntax syntax_;
  RowLayout rows_{buffer_};
  History history_;
  Access access_;
  Selection selection_;
  std::optional<size_t> goal_column_;
};

}  // namespace hatviz::editor

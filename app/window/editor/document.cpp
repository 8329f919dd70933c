#include "app/window/editor/document.hpp"

namespace hatviz::editor {

Document::Document(std::string_view text, Language language, Access access)
    : syntax_(buffer_, language), access_(access) {
  apply({}, text, {});
}

void Document::select(Selection selection) {
  selection_ = selection;
  goal_column_.reset();
  history_.end_group();
}

void Document::move_caret(size_t offset, bool extends) {
  select({extends ? selection_.anchor : offset, offset});
}

void Document::move_caret_by_rows(ptrdiff_t count, bool extends) {
  Cell cell = rows_.cell_of(caret());
  cell.column = goal_column_.value_or(cell.column);
  move_caret(rows_.offset_below(cell, count), extends);
  goal_column_ = cell.column;
}

void Document::replace(Span span, std::string_view inserted, EditKind kind, std::optional<Selection> after) {
  if (is_read_only()) return;
  const size_t end = span.begin + inserted.size();
  Edit edit{span.begin, std::string(buffer_.text(span)), std::string(inserted), selection_,
            after.value_or(Selection{end, end})};
  if (edit.removed == edit.inserted) return select(edit.after);
  apply(span, edit.inserted, edit.after);
  history_.record(std::move(edit), kind);
}

void Document::undo() {
  if (const Edit* edit = history_.undo())
    apply({edit->at, edit->at + edit->inserted.size()}, edit->removed, edit->before);
}

void Document::redo() {
  if (const Edit* edit = history_.redo())
    apply({edit->at, edit->at + edit->removed.size()}, edit->inserted, edit->after);
}

void Document::set_text(std::string_view text) {
  const std::string_view old = buffer_.text();
  if (text == old) return;
  const auto head = static_cast<size_t>(std::ranges::mismatch(old, text).in1 - old.begin());
  const size_t most_tail = std::min(old.size(), text.size()) - head;
  size_t tail = 0;
  while (tail < most_tail && old[old.size() - 1 - tail] == text[text.size() - 1 - tail]) ++tail;
  const Span changed{head, old.size() - tail};
  const std::string_view inserted = text.substr(head, text.size() - tail - head);

  size_t at = caret() <= head ? caret() : caret() >= changed.end ? caret() + text.size() - old.size() : head;
  while (at > 0 && at < text.size() && (text[at] & 0xC0) == 0x80) --at;  // inside a character
  if (is_read_only()) return apply(changed, inserted, {at, at});
  replace(changed, inserted, EditKind::other, Selection{at, at});
}

void Document::apply(Span span, std::string_view inserted, Selection after) {
  const LineChange change = buffer_.replace(span, inserted);
  syntax_.follow(change);
  rows_.follow(change);
  selection_ = after;
  goal_column_.reset();
}

}  // namespace hatviz::editor

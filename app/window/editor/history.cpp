#include "app/window/editor/history.hpp"

namespace hatviz::editor {
namespace {

size_t bytes_of(const Edit& edit) {
  return sizeof(Edit) + edit.removed.size() + edit.inserted.size();
}

/// A group is a word with the blanks and punctuation that follow it.
bool starts_word(char before, char after) {
  return !is_word_byte(before) && is_word_byte(after);
}

/// Returns whether `next` has become part of `last`.
bool join_edits(Edit& last, const Edit& next, EditKind kind) {
  if (kind == EditKind::typing) {
    if (!next.removed.empty() || next.at != last.at + last.inserted.size() ||
        starts_word(last.inserted.back(), next.inserted.front()))
      return false;
    last.inserted += next.inserted;
  } else if (kind == EditKind::deleting_back) {
    if (next.at + next.removed.size() != last.at || starts_word(next.removed.back(), last.removed.front()))
      return false;
    last.at = next.at;
    last.removed.insert(0, next.removed);
  } else {
    if (next.at != last.at || starts_word(last.removed.back(), next.removed.front())) return false;
    last.removed += next.removed;
  }
  last.after = next.after;
  return true;
}

}  // namespace

void History::record(Edit edit, EditKind kind) {
  for (; edits_.size() > done_; edits_.pop_back()) bytes_ -= bytes_of(edits_.back());
  bytes_ += bytes_of(edit);
  if (kind != EditKind::other && kind == open_kind_ && join_edits(edits_.back(), edit, kind)) {
    bytes_ -= sizeof(Edit);
  } else {
    edits_.push_back(std::move(edit));
  }
  for (; bytes_ > most_bytes_ && edits_.size() > 1; edits_.pop_front()) bytes_ -= bytes_of(edits_.front());
  done_ = edits_.size();
  open_kind_ = kind;
}

const Edit* History::undo() {
  end_group();
  return done_ > 0 ? &edits_[--done_] : nullptr;
}

const Edit* History::redo() {
  end_group();
  return done_ < edits_.size() ? &edits_[done_++] : nullptr;
}

}  // namespace hatviz::editor

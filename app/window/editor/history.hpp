// The edits that can be undone and redone. Typing and deleting are grouped by words.
#pragma once

#include <algorithm>
#include <deque>

#include "app/window/editor/characters.hpp"

namespace hatviz::editor {

struct Selection {
  size_t anchor = 0;  ///< the end that stays when Shift is held
  size_t caret = 0;

  Span span() const { return {std::min(anchor, caret), std::max(anchor, caret)}; }
  bool empty() const { return anchor == caret; }
  bool operator==(const Selection&) const = default;
};

/// An edit may join the one before it, if both are of the same kind and that is not `other`.
enum class EditKind { typing, deleting_back, deleting_forward, other };

struct Edit {
  size_t at;
  std::string removed;
  std::string inserted;
  Selection before;
  Selection after;
};

class History {
 public:
  /// Beyond that many bytes it forgets the oldest edits, but never the last.
  explicit History(size_t most_bytes = size_t{64} << 20) : most_bytes_(most_bytes) {}

  void record(Edit edit, EditKind kind);
  /// The next edit starts a step of its own.
  void end_group() { open_kind_ = EditKind::other; }

  // Each gives the edit to take back or to make again, until the next call. Null if there is none.
  const Edit* undo();
  const Edit* redo();

 private:
  std::deque<Edit> edits_;
  size_t done_ = 0;
  size_t bytes_ = 0;
  size_t most_bytes_;
  EditKind open_kind_ = EditKind::other;
};

}  // namespace hatviz::editor

// A text, and where its lines start. Lines count from 0, and end in '\n' alone.
// It is one plain string: moving the tail of even a 2 MiB source takes far less than a frame.
#pragma once

#include <cstdint>
#include <vector>

#include "app/window/editor/characters.hpp"

namespace hatviz::editor {

/// From line `first` on, `removed` lines have become `added` lines. Both are at least 1.
struct LineChange {
  size_t first;
  size_t removed;
  size_t added;
};

class TextBuffer {
 public:
  const std::string& text() const { return text_; }
  std::string_view text(Span span) const { return std::string_view(text_).substr(span.begin, span.size()); }
  /// Grows with every change.
  uint64_t revision() const { return revision_; }

  size_t line_count() const { return starts_.size(); }
  size_t line_at(size_t offset) const;
  /// Without its '\n'.
  Span span_of(size_t line) const;
  /// With its '\n', if it has one.
  Span whole_span_of(size_t line) const;
  std::string_view line(size_t line) const { return text(span_of(line)); }

  /// `inserted` must not point into the buffer.
  LineChange replace(Span span, std::string_view inserted);

 private:
  std::string text_;
  std::vector<size_t> starts_{0};
  uint64_t revision_ = 0;
};

}  // namespace hatviz::editor

// Finding and replacing plain text in a document. The current match is the one that is selected.
#pragma once

#include "app/window/editor/document.hpp"

namespace hatviz::editor {

class Search {
 public:
  explicit Search(Document& document) : document_(document) {}

  /// Selects the first match from the selection on. Only ASCII letters have a case.
  void look_for(std::string_view query, bool matches_case);

  /// In order, and without overlaps.
  const std::vector<Span>& matches() const;
  /// An index into matches().
  std::optional<size_t> current() const;

  // These go round at the text's ends.
  void select_next();
  void select_previous();
  /// Replaces the current match, if there is one, and selects the next.
  void replace(std::string_view replacement);
  /// As one step to undo. Returns how many there were.
  size_t replace_all(std::string_view replacement);

 private:
  /// The index of the first match that begins there or later.
  size_t first_from(size_t offset) const;
  void select(size_t index);

  Document& document_;
  std::string query_;
  bool matches_case_ = false;
  mutable std::vector<Span> matches_;
  mutable std::optional<uint64_t> searched_revision_;
};

}  // namespace hatviz::editor

// The pane that shows a kernel's file, opened at the kernel, whose lines stand out.
#pragma once

#include "app/core/capabilities/ladder.hpp"
#include "app/window/editor/text_editor.hpp"

namespace hatviz {

class SourcePane {
 public:
  explicit SourcePane(std::map<std::string, double>& remembered) : remembered_(remembered) {}

  /// Fills the current window.
  void draw(Gui& gui, const KernelVariant& kernel, const Ladder::Excerpt& excerpt);
  void probe(std::map<std::string, Value>& facts) const;

  bool is_shown = true;

 private:
  void open(const Ladder::Excerpt& excerpt);

  std::map<std::string, double>& remembered_;
  const char* opened_ = nullptr;  ///< the start of the excerpt
  std::optional<editor::TextEditor> viewer_;
  editor::Annotations annotations_;
};

}  // namespace hatviz

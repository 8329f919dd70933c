// An edit of a built-in kernel, from the editor to the picture. The engine gets only text that has been
// tried.
#pragma once

#include "app/window/extension.hpp"
#include "app/window/inspect/edit_trial.hpp"

namespace hatviz {

class LiveEdit : WindowParts {
 public:
  explicit LiveEdit(const WindowParts& parts) : WindowParts(parts) {}

  /// Empty if the file is as it was built. A draft from an earlier run is there once resume() has been
  /// called.
  const std::string& text_of(std::string_view file) const;
  /// Takes up the draft that an earlier run has left, if there is one.
  void resume(const KernelSource& source);
  /// As change(), but the text has a file of its own, and gets no draft.
  void adopt(const KernelSource& source, const std::string& text) { texts_[std::string(source.file)] = text; }
  void change(const KernelSource& source, const std::string& text);
  /// Once a frame: tries the text of this file, and gives it to the engine. Null for none.
  void follow(const KernelSource* source);

  /// The text and the original, side by side.
  void draw_results() const;
  float results_height() const;
  const std::vector<editor::LineError>& errors() const;
  std::optional<Wait> wait();
  /// "right", "wrong", "failed", "trying", or empty with no edit.
  std::string_view state() const;

 private:
  fs::path draft_path(std::string_view file) const;
  RenderJob job() const;

  std::map<std::string, std::string, std::less<>> texts_;
  std::shared_ptr<const KernelEdit> edit_;  ///< on trial, or tried
  std::string setup_;                       ///< the example, the device, the kernel and the size
  Params params_;
  Stopwatch since_change_;
  std::optional<EditTrial> trial_;
  std::optional<TrialResult> original_;
  std::optional<TrialResult> edited_;
};

}  // namespace hatviz

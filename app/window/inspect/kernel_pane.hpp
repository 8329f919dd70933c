// The running kernel beside the picture: its source with counters, its PTX, an edit of it, and a comparison.
#pragma once

#include "app/window/editor/text_editor.hpp"
#include "app/window/inspect/comparison.hpp"
#include "app/window/inspect/live_edit.hpp"
#include "app/window/inspect/study_thread.hpp"

namespace hatviz {

class KernelPane : WindowParts {
 public:
  explicit KernelPane(const WindowParts& parts);

  /// Once a frame, whether it is shown or not. Either may be null.
  void follow(const Findings* findings, const Focus* focus);
  /// At the end of a frame.
  void follow_edit() { edit.follow(source_ ? &*source_ : nullptr); }
  /// Returns false if it was closed.
  bool draw();
  void probe(std::map<std::string, Value>& facts) const;

  void pin();
  void show_comparison() { tab_ = Tab::compare; }
  /// Puts the caret on the first line of the kernel's file that holds the text.
  void show_line(std::string_view text);
  /// Replaces the last `find` before the kernel's end, and keeps the rest of the user's edit.
  void try_edit(std::string_view find, std::string_view replacement);
  /// Undoes that edit, unless the user has made more of it.
  void take_back();

  LiveEdit edit;
  Comparison comparison;

 private:
  enum class Tab { source, ptx, compare };
  struct TriedEdit {
    KernelSource source;
    std::string before;
    std::string after;
  };

  void choose_launch();
  void open(const std::string& launch);
  bool is_counted() const;
  /// The counters' name for this source.
  bool is_own_file(const SourceLine& where) const;
  KernelResult result() const;
  void set_text(const std::string& text);
  void start_editing();
  void revert();

  bool draw_header();
  void draw_launches(float width);
  void draw_source();
  editor::Annotations annotations() const;
  const std::vector<WarpRequest>* requests_at_caret() const;
  void draw_knobs();
  void draw_buttons();
  void draw_ptx();
  void draw_compare();
  void draw_read_only(std::optional<editor::TextEditor>& viewer, std::string_view name,
                      const std::string& text, editor::Language language, const editor::Annotations& marks,
                      std::string_view note);

  const Findings* findings_ = nullptr;
  const Focus* focus_ = nullptr;
  Tab tab_ = Tab::source;
  Activity activity_;  ///< of the pictures of this view
  uint64_t pictures_ = 0;
  bool was_complete_ = false;
  std::string setup_;
  std::string opened_for_;
  std::string picked_;  ///< the launch that the user has chosen
  std::string launch_;
  std::optional<KernelSource> source_;  ///< nothing for code that is compiled at run time
  std::optional<editor::TextEditor> editor_;
  std::optional<editor::TextEditor> ptx_viewer_;
  std::optional<editor::TextEditor> difference_viewer_;
  std::pair<std::shared_ptr<const std::string>, int> ptx_shown_;
  std::string ptx_text_;
  std::optional<TriedEdit> tried_;
  const Example* example_ = nullptr;
  float below_text_ = 0;  ///< the height that results and diagrams take from it
  bool is_editing_ = false;
};

}  // namespace hatviz

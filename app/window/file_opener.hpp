// Opens files in the window. It asks first about a view that app/documents/trust.hpp does not pass, and keeps
// the user's answers.
#pragma once

#include "app/jobs/render_job.hpp"
#include "app/window/keyframe_list.hpp"
#include "app/window/session.hpp"

namespace hatviz {

class FileOpener {
 public:
  /// Offers the job's view if that needs the user's agreement; otherwise the session has it already.
  FileOpener(const RenderJob& job, Session& session, KeyframeList& keyframes, Notices& notices);

  /// Several photos, or else the first file. Throws InputError.
  void open(const std::vector<fs::path>& paths);

  /// About a view that is not opened until it is answered; empty if there is none.
  std::string question() const { return pending_ ? pending_->question : ""; }
  /// Opens that view, or forgets it.
  void answer(bool opens);
  /// The file whose view has entered the session since the last call.
  std::optional<fs::path> take_opened() { return std::exchange(opened_, std::nullopt); }
  /// False until the user agrees to the job's view, or opens another.
  bool has_opened_input() const { return has_opened_input_; }

  const Trust& trust() const { return trust_; }
  /// The session's parameters, less any that name withheld code: the next run would take it for the user's
  /// own.
  Session::ParamsByExample params_to_remember() const;

 private:
  struct Pending {
    std::string question;
    SavedView view;
    fs::path file;
  };

  bool open_as_value(const fs::path& path);
  void offer(SavedView view, const fs::path& file);
  void show(const SavedView& view, const fs::path& file);
  void open_keyframes(const SavedView& view);

  Session& session_;
  KeyframeList& keyframes_;
  Notices& notices_;
  Trust trust_;
  bool has_opened_input_;
  std::optional<Pending> pending_;
  std::optional<fs::path> opened_;
};

/// Whether the window asks before it opens the job's view.
bool needs_agreement(const RenderJob& job);

}  // namespace hatviz

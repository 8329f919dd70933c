// Keeps the session's storyboard on disk: every change is saved at once as a preset, so none is lost.
#pragma once

#include "app/window/session.hpp"

namespace hatviz {

class KeyframeList {
 public:
  KeyframeList(Session& session, Notices& notices) : session_(session), notices_(notices) {}

  /// Null unless the example on show has keyframes.
  const Storyboard* current() const;
  /// Takes over a file's keyframes. That file is never written: changes go to a new one.
  void open(const SavedView& view, const Trust& trust);
  /// Once a frame, so that undoing is saved too.
  void save_changes();

 private:
  Session& session_;
  Notices& notices_;
  std::shared_ptr<const Storyboard> opened_;
  std::shared_ptr<const Storyboard> saved_;
};

}  // namespace hatviz

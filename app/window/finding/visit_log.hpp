// Notes what the user visits: the files that are opened, and the pictures of those and of bookmarks.
//
// A picture of the user's own photo is kept only with its finds hidden, and once they are hidden the photo is
// no recent file. So nothing here leads from a blurred output back to its original.
#pragma once

#include "app/window/extension.hpp"
#include "app/window/finding/own_files.hpp"

namespace hatviz::finding {

/// The user's photo that a view shows unhidden; empty if there is none.
fs::path plain_photo_in(const Example& example, const Params& params);

class VisitLog {
 public:
  VisitLog(const WindowParts& parts, OwnFiles& files) : parts_(parts), files_(files) {}

  /// The session has just taken in this file. See RecentFile::is_part.
  void note_opened(const fs::path& path, bool is_part);
  /// Once a frame.
  void follow();
  /// The file whose view is on show, unchanged; empty if there is none.
  const fs::path& shown_file() const { return shown_file_; }

 private:
  void follow_params();
  std::vector<fs::path> hidden_photos() const;
  const Picture::Layer* finished_picture() const;
  std::vector<std::string> take_wanted_keys();

  const WindowParts& parts_;
  OwnFiles& files_;
  Params params_;
  Stopwatch since_change_;
  std::vector<fs::path> hidden_photos_;
  fs::path shown_file_;
  bool file_wants_picture_ = false;
  std::vector<std::string> seen_keys_;  ///< of the bookmarks of this view that have been dealt with
};

}  // namespace hatviz::finding

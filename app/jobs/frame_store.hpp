// Where a run's frames go, and which of them an earlier run has finished. Each frame carries a label that
// identifies its job, so there is no list to keep.
#pragma once

#include "app/jobs/sequence.hpp"
#include "support/files.hpp"

namespace hatviz {

/// Where a video's frames wait until it is finished.
fs::path frames_folder_of(const fs::path& video);
bool is_labelled_frame(const fs::path& file);
/// Removes what hatviz put in that folder, and then the folder if it is empty.
void clear_frames_of(const fs::path& video);

class FrameStore {
 public:
  FrameStore(const RenderJob& job, const Sequence& sequence);

  /// Empty if the run writes no picture.
  fs::path name(int frame) const;
  /// Where a video's frames wait until it is finished; otherwise empty.
  const fs::path& video_folder() const { return video_folder_; }
  /// Locks it, and sets aside what another job has left there. Throws InputError if another run is using it.
  void open_video_folder();
  /// After a failure: removes it only if it is empty.
  void leave_video_folder() const;

  /// For a frame that this back end and kernel render; empty for a still.
  std::string label(std::string_view renderer) const;
  /// Which frames are there already. Throws InputError if the first that exists is another job's.
  std::vector<bool> find_finished();
  /// Throws InputError if those frames came from another back end or kernel, whose pixels may differ.
  void require_same_renderer(std::string_view renderer) const;

 private:
  std::string describe_difference(int frame) const;

  const RenderJob& job_;
  const Sequence& sequence_;
  fs::path video_folder_;
  FileDescriptor lock_;
  std::string label_start_;  ///< identifies the job; empty for a still
  std::string finished_by_;
};

}  // namespace hatviz

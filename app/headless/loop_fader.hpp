// Fades the end of a loop into its beginning. A second runner renders that, so that no frames are held.
#pragma once

#include "app/headless/harness.hpp"
#include "app/jobs/sequence.hpp"

namespace hatviz {

class LoopFader {
 public:
  LoopFader(const RenderJob& job, const HeadlessSetting& setting, const Sequence& sequence);

  /// Frames come in order, and some may be left out. One that does not fade stays as it is.
  void blend(int frame, Image& image);

 private:
  RenderJob job_;
  const HeadlessSetting& setting_;
  const Sequence& sequence_;
  std::optional<Harness> harness_;
  int next_frame_ = 0;
};

}  // namespace hatviz

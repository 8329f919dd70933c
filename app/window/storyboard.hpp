// The keyframes that are gathered in the window, as one value, and the edits that make another from it.
#pragma once

#include "app/jobs/sequence.hpp"

namespace hatviz {

struct Storyboard {
  /// Where all the versions of one film are saved.
  struct File {
    fs::path path;
    std::string text;
  };

  const Example* example = nullptr;
  std::optional<Size> resolution{};
  std::optional<double> fps{};
  bool loops = false;
  std::vector<Keyframe> keyframes{};  ///< the first state too
  std::shared_ptr<File> file = std::make_shared<File>();

  // These need a keyframe.
  SavedView view() const;
  /// As it plays in a picture of that size. Throws InputError.
  Sequence sequence(Size size) const;

  // `moments` are the sequence's.
  /// Puts a keyframe at a moment between two others, which stay where they are. Returns its index.
  size_t insert(Keyframe keyframe, double moment, const std::vector<double>& moments);
  /// Likewise for one that is there already. It may pass others. Returns its new index.
  size_t move(size_t index, double moment, const std::vector<double>& moments);
  /// The later ones stay where they are, unless it is the first.
  void remove(size_t index, const std::vector<double>& moments);
};

}  // namespace hatviz

// The last pictures that arrived, and where they belong in the scene that is wanted now.
#pragma once

#include <array>

#include "app/core/example.hpp"

namespace hatviz {

class Picture {
 public:
  struct Layer {
    gl::Texture texture;
    const Example* example;
    Scene scene;
    Progress progress;
  };
  struct Placed {
    const gl::Texture* texture;
    double scale;
    Point shift;

    bool operator==(const Placed&) const = default;
  };

  /// Takes an unmapped buffer's pixels. If that throws, the picture is as it was.
  void accept(const PixelBuffer& buffer, const Example& example, const Scene& scene,
              const Progress& progress);

  /// Bottom first: the newest picture, and over it an older one wherever that is still the sharper.
  std::vector<Placed> layers(const Example& example, const Scene& wanted) const;
  /// The distance between the samples of the sharper one, in the wanted scene's pixels.
  double coarseness(const Example& example, const Scene& wanted) const;
  const Layer* newest() const { return newest_ ? &*newest_ : nullptr; }
  uint64_t count() const { return count_; }

 private:
  std::optional<Layer> newest_;
  std::optional<Layer> older_;
  uint64_t count_ = 0;
};

}  // namespace hatviz

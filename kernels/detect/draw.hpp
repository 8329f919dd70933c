// Draws a photo and shapes over it into the pixel buffer.
#pragma once

#include "interop/pixel_buffer.hpp"
#include "kernels/detect/detector.hpp"

namespace hatviz::detect {

class Painter {
 public:
  explicit Painter(Device& device);

  /// Later shapes lie on top.
  void draw(const Target& target, const Detector& detector, const DetectView& view,
            std::span<const DetectShape> shapes);

 private:
  Device& device_;
  Buffer<DetectShape> shapes_;
  Buffer<int> tiles_;
};

}  // namespace hatviz::detect

// An example that reads pictures as a part of its scene, as a shader's channels do.
#pragma once

#include <string_view>
#include <vector>

namespace hatviz {

class PictureSlots {
 public:
  virtual ~PictureSlots() = default;
  /// The names of the parameters that take a picture's path.
  virtual std::vector<std::string_view> picture_slots() const = 0;
};

}  // namespace hatviz

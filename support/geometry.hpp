// Sizes and positions in pixels.
#pragma once

#include <cstddef>

namespace hatviz {

struct Size {
  int width = 0;
  int height = 0;

  size_t area() const { return static_cast<size_t>(width) * static_cast<size_t>(height); }
  bool empty() const { return width <= 0 || height <= 0; }
  bool operator==(const Size&) const = default;
};

/// A part of a picture, from its top left pixel.
struct Tile {
  int x = 0;
  int y = 0;
  Size size{};

  bool operator==(const Tile&) const = default;
};

/// A position or an offset; y grows downwards.
struct Point {
  double x = 0;
  double y = 0;

  bool operator==(const Point&) const = default;
};

template <class Integer>
constexpr Integer divide_up(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

}  // namespace hatviz

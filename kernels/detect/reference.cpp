#include "kernels/detect/reference.hpp"

#include <cmath>

namespace hatviz::detect::reference {
namespace {

int nearest(double value) {
  return static_cast<int>(std::lrint(value));
}

struct Table {
  Table(int columns, int rows) : width(columns), values(Size{columns, rows}.area()) {}
  uint32_t& operator()(int x, int y) { return values[static_cast<size_t>(y) * width + x]; }
  uint32_t operator()(int x, int y) const { return values[static_cast<size_t>(y) * width + x]; }
  uint32_t upright(int x, int y, int w, int h) const {
    return (*this)(x, y) - (*this)(x + w, y) - (*this)(x, y + h) + (*this)(x + w, y + h);
  }
  uint32_t tilted(int x, int y, int w, int h) const {
    return (*this)(x, y) - (*this)(x - h, y + h) - (*this)(x + w, y + w) + (*this)(x + w - h, y + w + h);
  }

  int width;
  std::vector<uint32_t> values;
};

Table shrink(const Image& photo, Size size) {
  const auto grey = [&](int x, int y) {
    const uint32_t p =
        photo.pixels[static_cast<size_t>(std::min(y, photo.size.height - 1)) * photo.size.width +
                     std::min(x, photo.size.width - 1)];
    return (9798 * (p & 255) + 19235 * (p >> 8 & 255) + 3735 * (p >> 16 & 255) + 16384) >> 15;
  };
  const auto place = [](int i, int from, int to) {
    const double t = 1 / (static_cast<double>(to) / from) * (i + 0.5) - 0.5;
    return t < 0 ? std::pair(0, 0U)
                 : std::pair(static_cast<int>(t), static_cast<uint32_t>(nearest((t - std::floor(t)) * 256)));
  };
  Table level(size.width, size.height);
  for (int y = 0; y < size.height; ++y) {
    const auto [v, b] = place(y, photo.size.height, size.height);
    for (int x = 0; x < size.width; ++x) {
      const auto [u, a] = place(x, photo.size.width, size.width);
      level(x, y) = ((grey(u, v) * (256 - a) + grey(u + 1, v) * a) * (256 - b) +
                     (grey(u, v + 1) * (256 - a) + grey(u + 1, v + 1) * a) * b + 32768) >>
                    16;
    }
  }
  return level;
}

class LevelScan {
 public:
  LevelScan(const Image& photo, const Cascade& cascade, Size size)
      : cascade_(cascade), sums_(size.width + 1, size.height + 1), squares_(sums_), tilted_(sums_) {
    const Table pixels = shrink(photo, size);
    const auto pixel = [&](int x, int y) { return x >= 0 && x < size.width && y >= 0 ? pixels(x, y) : 0; };
    for (int y = 1; y <= size.height; ++y) {
      for (int x = 1; x <= size.width; ++x) {
        const uint32_t p = pixels(x - 1, y - 1);
        sums_(x, y) = p + sums_(x - 1, y) + sums_(x, y - 1) - sums_(x - 1, y - 1);
        squares_(x, y) = p * p + squares_(x - 1, y) + squares_(x, y - 1) - squares_(x - 1, y - 1);
      }
      // Two triangles of the row before, less their overlap. One whose tip is outside equals the next one up
      // and in.
      for (int x = 0; x <= size.width; ++x) {
        const uint32_t above = y > 1 ? tilted_(x, y - 2) : 0;
        tilted_(x, y) = (x > 0 ? tilted_(x - 1, y - 1) : above) +
                        (x < size.width ? tilted_(x + 1, y - 1) : above) - above + pixel(x - 1, y - 1) +
                        pixel(x - 1, y - 2);
      }
    }
  }

  /// The number of stages that the window passes; -1 if it is too flat to try.
  int stages_passed(int x, int y) const {
    float contrast = 0;
    if (!cascade_.is_lbp) {
      const int width = cascade_.window.width - 2;
      const int height = cascade_.window.height - 2;
      const double sum = sums_.upright(x + 1, y + 1, width, height);
      const double area = width * height;
      const double variance = area * squares_.upright(x + 1, y + 1, width, height) - sum * sum;
      if (variance <= 0) return -1;
      contrast = static_cast<float>(1 / std::sqrt(variance));
      if (!(area * contrast < 0.1)) return -1;
    }
    int passed = 0;
    for (const Stage& stage : cascade_.stages) {
      double total = 0;
      for (const Tree& tree : stage.trees) {
        int at = 0;
        do at = tree.nodes[at].children[goes_left(tree.nodes[at], x, y, contrast) ? 0 : 1];
        while (at > 0);
        total += tree.leaves[-at];
      }
      if (total < stage.threshold) break;
      ++passed;
    }
    return passed;
  }

 private:
  bool goes_left(const Node& node, int x, int y, float contrast) const {
    const Feature& feature = cascade_.features[node.feature];
    if (cascade_.is_lbp) {
      const Box& box = feature.boxes[0];
      const auto cell = [&](int index) {
        return sums_.upright(x + box.x + index % 3 * box.width, y + box.y + index / 3 * box.height, box.width,
                             box.height);
      };
      uint32_t code = 0;
      for (const int index : {0, 1, 2, 5, 8, 7, 6, 3}) code = 2 * code + (cell(index) >= cell(4) ? 1 : 0);
      return (node.subset[code / 32] >> code % 32 & 1) != 0;
    }
    float value = 0;
    for (size_t k = 0; k < 3; ++k) {
      const Box& box = feature.boxes[k];
      value +=
          feature.weights[k] *
          static_cast<float>(feature.is_tilted ? tilted_.tilted(x + box.x, y + box.y, box.width, box.height)
                                               : sums_.upright(x + box.x, y + box.y, box.width, box.height));
    }
    return value * contrast < node.threshold;
  }

  const Cascade& cascade_;
  Table sums_;
  Table squares_;
  Table tilted_;
};

std::vector<float> scales_for(Size picture, Size window, const Search& search) {
  const Size most = search.most.empty() ? picture : search.most;
  std::vector<float> kept;
  std::pair<double, float> closest{INFINITY, 0};
  for (double k = 1;
       nearest(window.width * k) <= picture.width && nearest(window.height * k) <= picture.height;) {
    const auto scale = static_cast<float>(k);
    const Size box{nearest(window.width * scale), nearest(window.height * scale)};
    if (box.width >= search.least.width && box.height >= search.least.height && box.width <= most.width &&
        box.height <= most.height)
      kept.push_back(scale);
    closest = std::min(
        closest,
        {std::pow(box.width - search.least.width, 2) + std::pow(box.height - search.least.height, 2), scale});
    k *= search.scale_factor;
  }
  if (kept.empty() && closest.second > 0) kept.push_back(closest.second);
  return kept;
}

}  // namespace

Hits find_hits(const Image& photo, const Cascade& cascade, const Search& search) {
  Hits hits{{}, std::vector<uint64_t>(cascade.stages.size())};
  const Size window = cascade.window;
  int stripes = 0;
  for (const float scale : scales_for(photo.size, window, search)) {
    const Size size{nearest(photo.size.width / scale), nearest(photo.size.height / scale)};
    const int across = size.width + 1 - window.width;
    const int down = size.height + 1 - window.height;
    const int step = scale < 2 ? 2 : 1;
    if (stripes == 0) stripes = std::max((across + 31) / 32, 1);
    const LevelScan scan(photo, cascade, size);
    for (int y = 0; y < std::min(down, stripes * step * std::max((down / step + stripes - 1) / stripes, 1));
         y += step) {
      for (int x = 0; x < across; x += step) {
        const int passed = scan.stages_passed(x, y);
        for (int stage = 0; stage < passed; ++stage) ++hits.survivors[stage];
        if (passed == static_cast<int>(cascade.stages.size()))
          hits.boxes.push_back({nearest(x * scale), nearest(y * scale), nearest(window.width * scale),
                                nearest(window.height * scale)});
        if (passed == 0) x += step;
      }
    }
  }
  std::sort(hits.boxes.begin(), hits.boxes.end());
  return hits;
}

}  // namespace hatviz::detect::reference

#include "kernels/detect/plan.hpp"

#include <cmath>

namespace hatviz::detect {
namespace {

int times(int length, float scale) {
  return static_cast<int>(std::lrint(static_cast<float>(length) * scale));
}

std::vector<float> choose_scales(Size picture, Size window, const Search& search) {
  std::vector<float> all;
  for (double k = 1;
       std::rint(window.width * k) <= picture.width && std::rint(window.height * k) <= picture.height;) {
    all.push_back(static_cast<float>(k));
    k *= search.scale_factor;
  }
  const Size most = search.most.empty() ? picture : search.most;
  std::vector<float> kept = all;
  std::erase_if(kept, [&](float scale) {
    const Size box{times(window.width, scale), times(window.height, scale)};
    return box.width < search.least.width || box.height < search.least.height || box.width > most.width ||
           box.height > most.height;
  });
  if (!kept.empty() || all.empty()) return kept;
  return {std::ranges::min(all, {}, [&](float scale) {
    const int64_t dx = times(window.width, scale) - search.least.width;
    const int64_t dy = times(window.height, scale) - search.least.height;
    return dx * dx + dy * dy;
  })};
}

/// As OpenCV's INTER_LINEAR_EXACT. A tap's pixel is never the last, so the next one can always be read. Eight
/// more taps follow, for a vector that runs past the end.
int add_taps(std::vector<int>& taps, int from, int to) {
  const auto start = static_cast<int>(taps.size());
  const double ratio = 1 / (static_cast<double>(to) / from);
  for (int i = 0; i < to; ++i) {
    const double place = std::clamp(ratio * (i + 0.5) - 0.5, 0.0, from - 1.0);
    const int pixel = std::min(static_cast<int>(place), from - 2);
    taps.push_back(512 * pixel + static_cast<int>(std::lrint((place - pixel) * 256)));
  }
  taps.resize(taps.size() + 8);
  return start;
}

DetectNode place_node(const Cascade& cascade, const Node& node, const TableLayout& layout) {
  const Feature& feature = cascade.features[node.feature];
  DetectNode placed{.threshold = node.threshold};
  if (cascade.is_lbp) {
    const auto [x, y, width, height] = feature.boxes[0];
    placed.corners[0] = layout.offset(x, y);
    placed.corners[1] = layout.offset(2 * width, 0);
    placed.corners[2] = layout.offset(0, height);
    placed.corners[3] = layout.offset(x + width, y) - placed.corners[0];
    std::copy(node.subset.begin(), node.subset.end(), placed.corners + 4);
    return placed;
  }
  for (size_t k = 0; k < 3; ++k) {
    const auto [x, y, w, h] = feature.boxes[k];
    const std::array corners =
        feature.is_tilted ? std::array{layout.offset(x, y), layout.offset(x - h, y + h),
                                       layout.offset(x + w, y + w), layout.offset(x + w - h, y + w + h)}
                          : std::array{layout.offset(x, y), layout.offset(x + w, y), layout.offset(x, y + h),
                                       layout.offset(x + w, y + h)};
    for (size_t c = 0; c < 4; ++c)
      placed.corners[4 * k + c] = corners[c] + (feature.is_tilted ? 2 * layout.plane : 0);
    placed.weights[k] = feature.weights[k];
  }
  return placed;
}

/// The power of two that puts every possible sum, and the threshold, within 2^60.
int fixed_point_shift(const Stage& stage) {
  double bound = std::abs(stage.threshold) + 1e-30;
  for (const Tree& tree : stage.trees)
    bound += std::max(std::ranges::max(tree.leaves), -std::ranges::min(tree.leaves));
  return 59 - std::ilogb(bound);
}

/// OpenCV tries a window if area x contrast < 0.1. The contrast never rises with the variance, so a bisection
/// turns that into a comparison of integers.
int64_t least_variance(int64_t area) {
  int64_t flat = 99 * area * area;
  int64_t tried = 101 * area * area;
  while (flat + 1 < tried) {
    const int64_t middle = (flat + tried) / 2;
    const auto contrast = static_cast<float>(1 / std::sqrt(static_cast<double>(middle)));
    (static_cast<double>(area) * contrast < 0.1 ? tried : flat) = middle;
  }
  return tried;
}

}  // namespace

Pyramid::Pyramid(Size picture, Size window, const Search& search, std::array<int, 2> band_windows) {
  int stripes = 0;
  for (const float scale : choose_scales(picture, window, search)) {
    const auto side = [&](int length) {
      return static_cast<int>(std::lrint(static_cast<float>(length) / scale));
    };
    const Size level{side(picture.width), side(picture.height)};
    const Size places{level.width + 1 - window.width, level.height + 1 - window.height};
    const int step = scale < 2 ? 2 : 1;
    // OpenCV shares the rows among this many stripes, and its rounding can lose the last row.
    if (stripes == 0) stripes = std::max(divide_up(places.width, 32), 1);
    if (places.empty()) continue;
    const int down = std::min(divide_up(places.height, step),
                              stripes * std::max(divide_up(places.height / step, stripes), 1));
    DetectBand band{.width = level.width,
                    .step = step,
                    .across = divide_up(places.width, step),
                    .x_taps = add_taps(taps, picture.width, level.width),
                    .y_taps = add_taps(taps, picture.height, level.height),
                    .scale = scale};
    const int most = divide_up(down, divide_up(down, band_windows[step == 1 ? 0 : 1]));
    for (int row = 0; row < down; row += most) {
      band.first_row = row * step;
      band.down = std::min(most, down - row);
      band.rows = (band.down - 1) * step + window.height;
      bands.push_back(band);
    }
    windows += Size{band.across, down}.area();
  }
}

Box hit_at(const DetectBand& band, int x, int y, Size window) {
  return {times(x, band.scale), times(band.first_row + y, band.scale), times(window.width, band.scale),
          times(window.height, band.scale)};
}

Patch centres_of(const DetectBand& band, const Patch& windows, Size window) {
  const auto corner = [&](int64_t column, int64_t row) {
    return hit_at(band, band.step * static_cast<int>(std::min<int64_t>(column, band.across)),
                  band.step * static_cast<int>(row), window);
  };
  const Box first = corner(windows.x, windows.y);
  const Box end = corner(windows.x + windows.width, windows.y + windows.height);
  return {first.x + first.width / 2, first.y + first.height / 2, end.x - first.x, end.y - first.y};
}

Classifier::Classifier(const Cascade& cascade, const TableLayout& layout) {
  const auto [width, height] = cascade.window;
  model = {cascade.is_lbp ? 1 : 0,
           static_cast<int>(cascade.stages.size()),
           width,
           height,
           {layout.offset(1, 1), layout.offset(width - 1, 1), layout.offset(1, height - 1),
            layout.offset(width - 1, height - 1)},
           layout.plane,
           layout.pitch,
           least_variance(int64_t{width - 2} * (height - 2))};
  for (const Stage& stage : cascade.stages) {
    const auto fixed = [shift = fixed_point_shift(stage)](float value) {
      return std::lrint(std::ldexp(double{value}, shift));
    };
    size_t root = nodes.size();
    stages.push_back({fixed(stage.threshold), static_cast<int>(root), static_cast<int>(stage.trees.size())});
    nodes.resize(root + stage.trees.size());
    for (const Tree& tree : stage.trees) {
      const size_t rest = nodes.size() - 1;  // where node 0 would be, were it with the others
      nodes.resize(rest + tree.nodes.size());
      for (size_t i = 0; i < tree.nodes.size(); ++i) {
        DetectNode& placed = nodes[i == 0 ? root++ : rest + i] = place_node(cascade, tree.nodes[i], layout);
        for (size_t side = 0; side < 2; ++side) {
          const int child = tree.nodes[i].children[side];
          placed.children[side] = child > 0 ? static_cast<int>(rest) + child : -1;
          placed.leaves[side] = child > 0 ? 0 : fixed(tree.leaves[static_cast<size_t>(-child)]);
        }
      }
    }
  }
}

// A box is the difference of two opposite edges, (a - b) - (c - d), and there are four ways to write that.
std::optional<std::array<int, 6>> joined_corners(const DetectNode& node) {
  constexpr std::array<std::array<int, 4>, 4> kWays{{{0, 1, 2, 3}, {0, 2, 1, 3}, {3, 2, 1, 0}, {3, 1, 2, 0}}};
  const int* first = node.corners;
  const int* second = node.corners + 4;
  for (const auto& way : kWays) {
    if (first[way[0]] == second[way[0]] && first[way[1]] == second[way[1]])
      return {{first[way[0]], first[way[1]], first[way[2]], first[way[3]], second[way[2]], second[way[3]]}};
  }
  return std::nullopt;
}

DetectHeat heat_grid(Size picture) {
  const int cell = std::max(2, divide_up(std::max(picture.width, picture.height), 1024));
  return {divide_up(picture.width, cell), divide_up(picture.height, cell), static_cast<float>(cell)};
}

}  // namespace hatviz::detect

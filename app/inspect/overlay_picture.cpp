#include "app/inspect/overlay_picture.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "app/inspect/block_trace.hpp"

namespace hatviz {
namespace {

constexpr double kSmallestOutlined = 5;  ///< in pixels; edges would hide anything smaller

uint32_t pack_colour(double red, double green, double blue) {
  const auto byte = [](double level) { return static_cast<uint32_t>(std::clamp(level, 0.0, 255.0) + 0.5); };
  return byte(red) | byte(green) << 8 | byte(blue) << 16 | 0xFF000000;
}

uint32_t with_alpha(uint32_t colour, uint32_t alpha) {
  return (colour & 0xFFFFFF) | alpha << 24;
}

/// Calls `visit` with each pixel whose centre is in the area.
template <class Visit>
void visit_area(Size size, const Rectangle& area, const Visit& visit) {
  const auto edge = [](double at, int most) {
    return std::isnan(at) ? 0 : static_cast<int>(std::ceil(std::clamp<double>(at, 0, most) - 0.5));
  };
  const int left = edge(area.left, size.width);
  const int right = edge(area.right, size.width);
  for (int y = edge(area.top, size.height), bottom = edge(area.bottom, size.height); y < bottom; ++y) {
    for (int x = left; x < right; ++x) visit(static_cast<size_t>(y) * size.width + x);
  }
}

Rectangle dot_at(Point point, const Study& study) {
  const Size size = study.subject().scene.size;
  const double radius = std::clamp(0.12 * std::sqrt(1.0 * size.area() / study.map().points.size()), 1.0, 5.0);
  return {point.x - radius, point.y - radius, point.x + radius, point.y + radius};
}

/// Calls `visit` with each pixel that shows one of the block's cells.
template <class Visit>
void visit_block(const Study& study, const StudiedBlock& block, const Visit& visit) {
  const BlockMap& map = study.map();
  const Size size = study.subject().scene.size;
  for (const Patch& patch : study.patches_of(block)) {
    for (const BlockMap::Projection& projection : map.projections)
      visit_area(size, projection.of(patch), visit);
    for (int64_t cell = patch.x; cell < std::min(patch.x + patch.width, std::ssize(map.points)); ++cell)
      visit_area(size, dot_at(map.points[static_cast<size_t>(cell)], study), visit);
  }
}

double cells_of(const Study& study, const StudiedBlock& block) {
  int64_t cells = 0;
  for (const Patch& patch : study.patches_of(block)) cells += patch.area();
  return static_cast<double>(std::max<int64_t>(cells, 1));
}

/// The shorter side, in pixels.
double side_of(const Study& study, const Patch& patch) {
  if (study.map().projections.empty()) return 0;
  const auto& [cells, area] = study.map().projections.front();
  return std::min(
      (area.right - area.left) * static_cast<double>(patch.width) / static_cast<double>(cells.width),
      (area.bottom - area.top) * static_cast<double>(patch.height) / static_cast<double>(cells.height));
}

}  // namespace

uint32_t heat_colour(double heat) {
  constexpr std::array<std::array<double, 3>, 5> kStops{
      {{16, 20, 66}, {92, 40, 142}, {200, 60, 104}, {250, 150, 54}, {252, 246, 176}}};
  const double position = std::clamp(heat, 0.0, 1.0) * (kStops.size() - 1);
  const size_t stop = std::min(static_cast<size_t>(position), kStops.size() - 2);
  const auto level = [&](size_t channel) {
    return std::lerp(kStops[stop][channel], kStops[stop + 1][channel], position - static_cast<double>(stop));
  };
  return pack_colour(level(0), level(1), level(2));
}

uint32_t distinct_colour(size_t number) {
  const double turn = static_cast<double>(number) / std::numbers::phi;
  const auto level = [&](double offset) {
    return 160 + 90 * std::cos(2 * std::numbers::pi * (turn + offset));
  };
  return pack_colour(level(0), level(1.0 / 3), level(2.0 / 3));
}

OverlayPicture::OverlayPicture(const Study& study, Overlay overlay)
    : layer(study.subject().scene.size),
      values(block_values(study, overlay)),
      owners_(layer.size.area(), -1) {
  std::ranges::fill(layer.pixels, 0);
  for (size_t i = study.blocks().size(); i-- > 0;)
    visit_block(study, study.blocks()[i], [&](size_t pixel) { owners_[pixel] = static_cast<int32_t>(i); });
  if (study.blocks().empty() || overlay == Overlay::none) return;
  overlay == Overlay::blocks ? paint_blocks(study) : paint_heat(study, overlay);
  if (study.patches_of(study.blocks()[0]).empty() ||
      side_of(study, study.patches_of(study.blocks()[0])[0]) < kSmallestOutlined)
    return;
  const auto width = static_cast<size_t>(layer.size.width);
  for (size_t pixel = width; pixel < owners_.size(); ++pixel) {
    const bool is_edge = owners_[pixel] != owners_[pixel - width] ||
                         (pixel % width > 0 && owners_[pixel] != owners_[pixel - 1]);
    if (is_edge) layer.pixels[pixel] = overlay == Overlay::blocks ? 0xD0FFFFFF : 0xC0100808;
  }
}

// Where blocks lie over each other, as a split sum's or a pyramid's do, each adds what it spends on that
// area. Bodies only hide each other.
void OverlayPicture::paint_heat(const Study& study, Overlay overlay) {
  const std::vector<StudiedBlock>& blocks = study.blocks();
  const bool is_cost = overlay == Overlay::cost;
  std::vector<BlockValue> sums(owners_.size());
  for (size_t i = blocks.size(); i-- > 0;) {
    const double share = cells_of(study, blocks[0]) / cells_of(study, blocks[i]);
    visit_block(study, blocks[i], [&](size_t pixel) {
      const BlockValue before = study.map().points.empty() ? sums[pixel] : BlockValue();
      sums[pixel] = {before.part + share * values[i].part,
                     is_cost ? 1 : before.whole + share * values[i].whole};
    });
  }
  hottest = overlay == Overlay::memory ? 16 : 0.75;
  if (is_cost) {  // a few outliers must not darken the rest
    std::vector<double> costs{0};
    for (size_t pixel = 0; pixel < sums.size(); pixel += 7) {
      if (owners_[pixel] >= 0) costs.push_back(sums[pixel].part);
    }
    const auto high = costs.begin() + std::ssize(costs) * 995 / 1000;
    std::ranges::nth_element(costs, high);
    hottest = std::max(*high, 1e-30);
  }
  std::array<uint32_t, 256> colours{};
  for (size_t i = 0; i < colours.size(); ++i)
    colours[i] =
        with_alpha(heat_colour(static_cast<double>(i) / 255), study.map().points.empty() ? 208 : 255);
  for (size_t pixel = 0; pixel < sums.size(); ++pixel) {
    if (owners_[pixel] < 0) continue;
    const double heat =
        is_cost ? std::min(sums[pixel].part / hottest, 1.0) : heat_of(overlay, sums[pixel].ratio());
    layer.pixels[pixel] = colours[static_cast<size_t>(255 * heat)];
  }
}

void OverlayPicture::paint_blocks(const Study& study) {
  std::vector<uint32_t> colours(study.blocks().size());
  for (size_t i = 0; i < colours.size(); ++i)
    colours[i] = with_alpha(distinct_colour(i), study.map().points.empty() ? 70 : 255);
  for (size_t pixel = 0; pixel < owners_.size(); ++pixel) {
    if (owners_[pixel] >= 0) layer.pixels[pixel] = colours[static_cast<size_t>(owners_[pixel])];
  }
  if (side_of(study, {}) >= kSmallestOutlined) paint_threads(study);
}

/// Each warp has a colour, and each cell an edge.
void OverlayPicture::paint_threads(const Study& study) {
  const BlockMap::Projection& projection = study.map().projections.front();
  for (const StudiedBlock& block : study.blocks()) {
    for (const Patch& patch : study.patches_of(block)) {
      const ThreadTable table = threads_of(study, block, patch);
      for (int64_t cell = 0; cell < std::ssize(table.threads); ++cell) {
        const int thread = table.threads[static_cast<size_t>(cell)];
        if (thread == ThreadTable::kNone) continue;
        Rectangle area = projection.of({patch.x + cell % patch.width, patch.y + cell / patch.width});
        visit_area(layer.size, area, [&](size_t pixel) { layer.pixels[pixel] = 0xB0100808; });
        area.left += 1;
        area.top += 1;
        const uint32_t colour = with_alpha(distinct_colour(static_cast<size_t>(thread / 32)), 170);
        visit_area(layer.size, area, [&](size_t pixel) { layer.pixels[pixel] = colour; });
      }
    }
  }
}

std::optional<OverlayPicture::Owner> OverlayPicture::owner_at(const Study& study, Point pixel) const {
  const BlockMap& map = study.map();
  if (!map.points.empty()) {
    constexpr double kReach = 24;
    const auto distance = [&](Point point) { return std::hypot(point.x - pixel.x, point.y - pixel.y); };
    const auto nearest = std::ranges::min_element(map.points, {}, distance);
    const int64_t cell = nearest - map.points.begin();
    const auto block = std::ranges::find_if(study.blocks(), [&](const StudiedBlock& each) {
      return std::ranges::any_of(study.patches_of(each),
                                 [&](const Patch& patch) { return patch.holds(cell, 0); });
    });
    if (!(distance(*nearest) < kReach) || block == study.blocks().end()) return std::nullopt;
    return Owner{static_cast<size_t>(block - study.blocks().begin()), cell, 0};
  }
  if (!(pixel.x >= 0 && pixel.y >= 0 && pixel.x < layer.size.width && pixel.y < layer.size.height))
    return std::nullopt;
  const int32_t block =
      owners_[static_cast<size_t>(pixel.y) * layer.size.width + static_cast<size_t>(pixel.x)];
  if (block < 0) return std::nullopt;
  const auto& [cells, area] = map.projections.front();
  const auto cell = [](double at, double low, double high, int64_t count) {
    return static_cast<int64_t>((std::floor(at) + 0.5 - low) / (high - low) * static_cast<double>(count));
  };
  return Owner{static_cast<size_t>(block), cells.x + cell(pixel.x, area.left, area.right, cells.width),
               cells.y + cell(pixel.y, area.top, area.bottom, cells.height)};
}

void OverlayPicture::blend_into(Image& picture) const {
  picture.levels.clear();
  for (size_t i = 0; i < picture.pixels.size(); ++i) {
    const uint32_t over = layer.pixels[i];
    const uint32_t alpha = over >> 24;
    uint32_t mixed = 0xFF000000;
    for (int shift = 0; shift < 24; shift += 8)
      mixed |=
          ((over >> shift & 255) * alpha + (picture.pixels[i] >> shift & 255) * (255 - alpha) + 127) / 255
          << shift;
    picture.pixels[i] = mixed;
  }
}

}  // namespace hatviz

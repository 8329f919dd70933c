#include "app/inspect/block_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/text.hpp"

namespace hatviz {
namespace {

/// For each block, a sampled one that lies near it: the sampled ones spread through a coarse grid.
std::vector<size_t> nearest_sampled(const Study& study) {
  constexpr int64_t kSpots = 1 << 16;
  const Patch& cells = study.map().cells;
  const int64_t rows = std::min<int64_t>(cells.height, 256);
  const int64_t columns = std::min(cells.width, kSpots / rows);
  const auto spot_of = [&](const StudiedBlock& block) -> size_t {
    if (study.patches_of(block).empty()) return 0;
    const Patch& patch = study.patches_of(block).front();
    return static_cast<size_t>(
        std::clamp<int64_t>((patch.y + patch.height / 2) * rows / cells.height, 0, rows - 1) * columns +
        std::clamp<int64_t>((patch.x + patch.width / 2) * columns / cells.width, 0, columns - 1));
  };
  const std::vector<StudiedBlock>& blocks = study.blocks();
  std::vector<size_t> source(static_cast<size_t>(rows * columns), SIZE_MAX);
  std::vector<size_t> reached;
  const auto reach = [&](size_t spot, size_t block) {
    if (spot >= source.size() || source[spot] != SIZE_MAX) return;
    source[spot] = block;
    reached.push_back(spot);
  };
  for (size_t i = 0; i < blocks.size(); ++i) {
    if (blocks[i].counters) reach(spot_of(blocks[i]), i);
  }
  const auto pitch = static_cast<size_t>(columns);
  for (size_t next = 0; next < reached.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    const size_t spot = reached[next];
    for (const size_t other : {spot % pitch > 0 ? spot - 1 : spot, spot % pitch + 1 < pitch ? spot + 1 : spot,
                               spot - pitch, spot + pitch})
      reach(other, source[spot]);
  }
  std::vector<size_t> nearest(blocks.size());
  for (size_t i = 0; i < blocks.size(); ++i) nearest[i] = blocks[i].counters ? i : source[spot_of(blocks[i])];
  return nearest;
}

}  // namespace

BlockValue value_of(Overlay overlay, const Counters& counters) {
  const auto real = [](uint64_t count) { return static_cast<double>(count); };
  if (overlay == Overlay::divergence)
    return {real(32 * counters.warp_instructions - counters.thread_instructions),
            real(32 * counters.warp_instructions)};
  if (overlay == Overlay::memory)
    return {real(counters.global_sectors + counters.shared_wavefronts),
            real(counters.global_requests + counters.shared_requests)};
  return {real(counters.warp_instructions), 1};
}

std::vector<BlockValue> block_values(const Study& study, Overlay overlay) {
  const std::vector<StudiedBlock>& blocks = study.blocks();
  std::vector<BlockValue> values(blocks.size());
  if (study.sampler() == nullptr) {
    std::ranges::transform(blocks, values.begin(), [&](const StudiedBlock& block) {
      return BlockValue{study.launch_of(block).times[block.number].cost, 1};
    });
  } else if (study.sampled() > 0) {
    std::ranges::transform(nearest_sampled(study), values.begin(),
                           [&](size_t near) { return value_of(overlay, *blocks[near].counters); });
  }
  return values;
}

std::string describe_value(const Study& study, Overlay overlay, double value) {
  if (overlay == Overlay::divergence) return fmt::format("{:.0f}% of lanes idle", 100 * value);
  if (overlay == Overlay::memory) return fmt::format("{:.3g} transactions a request", value);
  if (study.sampler() != nullptr) return format_rate(value) + " warp instructions";
  return study.device().is_host ? format_ms(value) : format_rate(value) + " cycles";
}

double heat_of(Overlay overlay, double ratio) {
  return std::clamp(overlay == Overlay::memory ? std::log2(std::max(ratio, 1.0)) / 4 : ratio / 0.75, 0.0,
                    1.0);
}

NamedArray block_cost_array(const Study& study) {
  const std::vector<BlockValue> values = block_values(study, Overlay::cost);
  std::vector<double> costs;
  std::map<std::pair<int64_t, int64_t>, double> tiles;  // by row, and then column
  std::map<int64_t, int64_t> widths;
  std::map<int64_t, int64_t> heights;
  bool is_tiled = study.map().points.empty();
  for (size_t i = 0; i < values.size(); ++i) {
    costs.push_back(values[i].part);
    const std::span<const Patch> patches = study.patches_of(study.blocks()[i]);
    is_tiled = is_tiled && patches.size() == 1 &&
               widths.emplace(patches[0].x, patches[0].width).first->second == patches[0].width &&
               heights.emplace(patches[0].y, patches[0].height).first->second == patches[0].height;
    if (is_tiled) tiles[{patches[0].y, patches[0].x}] += values[i].part;
  }
  std::vector shape{costs.size()};
  if (is_tiled && tiles.size() == widths.size() * heights.size()) {
    shape = {heights.size(), widths.size()};
    costs.clear();
    for (const auto& [corner, cost] : tiles) costs.push_back(cost);
  }
  return {"block_cost",
          "<f8",
          shape,
          {reinterpret_cast<const char*>(costs.data()), costs.size() * sizeof(double)}};
}

}  // namespace hatviz

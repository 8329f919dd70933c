// The search on the cpu back end: a task for each band, small enough for its tables to stay in the cache.
#include <atomic>
#include <cmath>
#include <tuple>

#include "kernels/detect/simd.hpp"

namespace hatviz::detect {
namespace {

namespace shared {
using std::max;
using std::min;
#pragma push_macro("GLOBAL")
#define GLOBAL
#define __device__  // NOLINT(bugprone-reserved-identifier): the dialect's
#include "kernels/detect/window.h"
#undef __device__
#pragma pop_macro("GLOBAL")
}  // namespace shared

constexpr int kSimdBandWindows = 40;

template <size_t Corners>
Stump<Corners> stump_of(const DetectNode& node) {
  Stump<Corners> stump{.threshold = node.threshold,
                       .gain = short_leaf(node.leaves[0]) - short_leaf(node.leaves[1])};
  std::copy_n(node.corners, Corners, stump.corners.begin());
  std::copy_n(node.weights, stump.weights.size(), stump.weights.begin());
  return stump;
}

/// Whether a float holds each weight times any sum of its box, as it does in all of OpenCV's cascades.
bool has_exact_products(const Feature& feature) {
  for (size_t k = 0; k < feature.boxes.size(); ++k) {
    const double weight = feature.weights[k];
    const double pixels = (feature.is_tilted ? 2.0 : 1.0) * feature.boxes[k].width * feature.boxes[k].height;
    if (weight != std::floor(weight) || std::abs(weight) * 255 * pixels > 0x1p24) return false;
  }
  return true;
}

class SimdScanner final : public Scanner {
 public:
  explicit SimdScanner(Device& device) : device_(device) {}

  const Pyramid& plan(const Subject& subject) override {
    const auto wanted = std::tuple(subject.size, subject.cascade, subject.search);
    if (pyramid_ && wanted == planned_) return *pyramid_;
    pyramid_.reset();
    const Size window = subject.cascade->window;
    Pyramid pyramid(subject.size, window, subject.search, {kSimdBandWindows, kSimdBandWindows});
    classifiers_.clear();
    for (const int step : {1, 2}) {
      const auto widest = std::ranges::find(pyramid.bands, step, &DetectBand::step);
      // A row has room for a vector that runs past its end, and an odd number of cache lines.
      const int part = widest == pyramid.bands.end() ? 16 : divide_up(widest->width / step + 10, 16) * 16;
      const int pitch = step * part | 16;
      classifiers_.emplace_back(
          *subject.cascade,
          TableLayout{pitch, pitch * (step * kSimdBandWindows + window.height + 1), step == 2 ? part : 0});
    }
    planned_ = wanted;
    return pyramid_.emplace(std::move(pyramid));
  }

  size_t scan(const Subject& subject, size_t first, bool is_sliced, Hits& hits) override {
    const size_t left = pyramid_->bands.size() - first;
    std::vector<Hits> found(is_sliced ? std::min(left, 6 * static_cast<size_t>(device_.info().units)) : left,
                            {{}, std::vector<uint64_t>(hits.survivors.size())});
    device_.cover([&] {
      Patches centres;
      for (const DetectBand& band : std::span(pyramid_->bands).subspan(first, found.size()))
        centres.push_back(centres_of(band, {0, 0, band.across, band.down}, subject.cascade->window));
      return Coverage{[centres](Dim3 task, Patches& patches) { patches.push_back(centres[task.x]); }};
    });
    device_.run_tasks("detect_simd", found.size(), [&](size_t task) {
      const DetectBand& band = pyramid_->bands[first + task];
      scan_band(subject, band, pyramid_->taps, classifiers_[static_cast<size_t>(band.step - 1)], found[task]);
    });
    for (const Hits& part : found) {
      hits.boxes.insert(hits.boxes.end(), part.boxes.begin(), part.boxes.end());
      for (size_t stage = 0; stage < part.survivors.size(); ++stage)
        hits.survivors[stage] += part.survivors[stage];
    }
    return first + found.size();
  }

 private:
  Device& device_;
  std::tuple<Size, std::shared_ptr<const Cascade>, Search> planned_;
  std::optional<Pyramid> pyramid_;
  std::vector<SimdClassifier> classifiers_;  ///< for a step of 1 and of 2
};

}  // namespace

SimdClassifier::SimdClassifier(const Cascade& cascade, const TableLayout& table_layout)
    : layout(table_layout), exact(cascade, layout), has_tilted(cascade.has_tilted()) {
  for (const DetectStage& stage : exact.stages) {
    const std::vector<Tree>& trees = cascade.stages[stages.size()].trees;
    SimdStage& made = stages.emplace_back();
    made.start = -short_leaf(stage.threshold);
    made.doubt = stage.count + 1;
    for (int index = stage.first; index < stage.first + stage.count; ++index) {
      const DetectNode& node = exact.nodes[static_cast<size_t>(index)];
      const Feature& feature =
          cascade.features[trees[static_cast<size_t>(index - stage.first)].nodes[0].feature];
      if (cascade.is_lbp || !is_stump(node) || !has_exact_products(feature)) {
        made.others.push_back(index);
        continue;
      }
      made.start += short_leaf(node.leaves[1]);
      if (node.weights[2] != 0) {
        made.triples.push_back(stump_of<12>(node));
      } else if (const auto joined = joined_corners(node)) {
        made.joined.emplace_back(stump_of<6>(node)).corners = *joined;
      } else {
        made.doubles.push_back(stump_of<8>(node));
      }
    }
  }
}

bool passes_exactly(const uint32_t* at, const Classifier& classifier, size_t stage, float contrast) {
  return shared::passes(at, classifier.nodes.data(), classifier.stages[stage], classifier.model.is_lbp,
                        contrast) != 0;
}

void raise_heat(const Subject& subject, const Classifier& classifier, const DetectBand& band, int x, int y,
                uint32_t depth) {
  const DetectHeat grid = heat_grid(subject.size);
  auto* const heat = subject.heat.value_or(DeviceSpan{}).host_pointer<uint32_t>();
  std::array<int, 4> cells{};
  shared::heat_cells(grid, classifier.model, band, x, band.first_row + y, cells.data());
  for (int v = cells[1]; v < cells[3]; ++v) {
    for (int u = cells[0]; u < cells[2]; ++u) {
      const std::atomic_ref cell(heat[v * grid.width + u]);
      for (uint32_t seen = cell.load(std::memory_order_relaxed);
           seen < depth && !cell.compare_exchange_weak(seen, depth, std::memory_order_relaxed);) {
      }
    }
  }
}

std::unique_ptr<Scanner> make_simd_scanner(Device& device, const Knobs& /*knobs*/) {
  return std::make_unique<SimdScanner>(device);
}

}  // namespace hatviz::detect

#include "kernels/detect/kernel_scanner.hpp"

#include "modules/detect_pyramid.hpp"
#include "modules/detect_windows.hpp"

namespace hatviz::detect {
namespace {

/// In rows of pixels, less a window's. One block makes a band's tables, so taller bands would leave SMs idle.
constexpr int kBandHeight = 128;
constexpr size_t kTallyWords = size_t{DETECT_PART_COLUMNS} * 256;
/// So many come back with their count, which saves a second wait.
constexpr size_t kUsualHits = 4095;

}  // namespace

KernelScanner::KernelScanner(Device& device, bool fuses_integral)
    : device_(device), fuses_integral_(fuses_integral), tallies_(device, kTallyWords, "counters") {
  device.prepare(modules::detect_windows());
}

// For a video, nothing here is done or sent again.
const Pyramid& KernelScanner::plan(const Subject& subject) {
  const auto wanted = std::tuple(subject.size, subject.cascade, subject.search);
  if (pyramid_ && wanted == planned_) return *pyramid_;
  pyramid_.reset();
  const Cascade& cascade = *subject.cascade;
  Pyramid pyramid(subject.size, cascade.window, subject.search,
                  {kBandHeight, fuses_integral_ ? kBandHeight / 2 : kBandHeight});
  const int pitch = pyramid.bands.empty() ? 1 : divide_up(pyramid.bands[0].width + 1, 32) * 32;
  const auto [rows, windows] = form_batches(pyramid.bands, pitch);
  const Classifier classifier(cascade, {pitch, rows * pitch});
  const size_t plane = Size{pitch, rows}.area();
  const bool has_tilted = cascade.has_tilted();
  model_ = classifier.model;
  tables_.reserve(device_, plane * (cascade.is_lbp ? 1 : has_tilted ? 3 : 2), "the integral images");
  verdicts_.reserve(device_, plane, "the windows");
  depths_.reserve(device_, plane, "the windows");
  hits_.reserve(device_, 1 + windows, "the hits");
  send(nodes_, classifier.nodes);
  send(stages_, classifier.stages);
  send(taps_, pyramid.taps);
  send(bands_, pyramid.bands);
  lay_grids(pyramid.bands, prepare(subject.cascade), has_tilted);
  planned_ = wanted;
  return pyramid_.emplace(std::move(pyramid));
}

/// Gives each band its rows in the tables. Returns the most rows and windows in any batch.
std::pair<int, size_t> KernelScanner::form_batches(std::vector<DetectBand>& bands, int pitch) {
  // A window takes some 2000 instructions, and a batch should stay well under a tenth of a second.
  const auto most_windows =
      static_cast<size_t>(std::clamp(device_.info().float_fma_per_s / 40'000, 1e5, 8e6));
  const int most_rows = (device_.info().is_gpu ? 32 << 20 : 4 << 20) / pitch;
  std::pair<int, size_t> largest{1, 1};
  int rows = 0;
  size_t windows = 0;
  batches_.clear();
  for (DetectBand& band : bands) {
    const size_t own = Size{band.across, band.down}.area();
    if (rows + band.rows >= most_rows || windows + own > most_windows) windows = rows = 0;
    if (rows == 0) batches_.push_back({{static_cast<int>(&band - bands.data())}});
    ++batches_.back().bands.blocks;
    band.table_row = std::exchange(rows, rows + band.rows + 1);
    windows += own;
    largest = {std::max(largest.first, rows), std::max(largest.second, windows)};
  }
  return largest;
}

void KernelScanner::lay_grids(const std::vector<DetectBand>& bands, std::array<int, 2> block_rows,
                              bool has_tilted) {
  std::vector<DetectPart> parts;
  for (Batch& batch : batches_) {
    // `cut` gives a band's size, and the most that a block takes of it.
    const auto cover = [&](const auto& cut) {
      const size_t first = parts.size();
      for (int band = batch.bands.first; band < batch.bands.first + static_cast<int>(batch.bands.blocks);
           ++band) {
        const auto [whole, block] = cut(bands[static_cast<size_t>(band)]);
        for (int row = 0; row < whole.height; row += block.height) {
          for (int column = 0; column < whole.width; column += block.width)
            parts.push_back({band, column, row, std::min(block.height, whole.height - row)});
        }
      }
      return Grid{static_cast<int>(first), static_cast<unsigned>(parts.size() - first)};
    };
    const auto line = [](int threads) { return std::pair(Size{threads, 1}, Size{kLineBlock, 1}); };
    batch.windows = cover([&](const DetectBand& band) {
      const int most = block_rows[static_cast<size_t>(band.step - 1)];
      // Tiles are evened out, since a short one loads as wide a border as a tall one.
      return std::pair(Size{band.across, band.down},
                       Size{DETECT_PART_COLUMNS,
                            fuses_integral_ ? divide_up(band.down, divide_up(band.down, most)) : most});
    });
    if (has_tilted)
      batch.diagonals = cover([&](const DetectBand& band) { return line(band.width + band.rows + 1); });
    if (fuses_integral_) continue;
    batch.columns = cover([&](const DetectBand& band) { return line(band.width + 1); });
    batch.rows = cover([&](const DetectBand& band) { return line(band.rows + 1); });
  }
  send(parts_, parts);
  host_parts_ = std::move(parts);
}

void KernelScanner::cover_windows(const Subject& subject, const Batch& batch, bool has_thread_for_each) {
  device_.cover([&] {
    const auto parts =
        std::span(host_parts_).subspan(static_cast<size_t>(batch.windows.first), batch.windows.blocks);
    const auto centres = std::make_shared<Patches>();
    const auto pitches = std::make_shared<std::vector<double>>();
    for (const DetectPart& part : parts) {
      const DetectBand& band = pyramid_->bands[static_cast<size_t>(part.band)];
      centres->push_back(
          centres_of(band, {part.column, part.row, DETECT_PART_COLUMNS, part.rows}, subject.cascade->window));
      pitches->push_back(1.0 * band.step * band.scale);
    }
    Coverage coverage{[centres](Dim3 block, Patches& patches) { patches.push_back(centres->at(block.x)); }};
    if (!has_thread_for_each) return coverage;
    coverage.thread_at = [centres, pitches](Dim3 block, int64_t x, int64_t y) {
      const auto windows = [&](int64_t pixels, unsigned most) {
        return std::min(static_cast<unsigned>(static_cast<double>(pixels) / pitches->at(block.x)), most - 1);
      };
      const Patch& patch = centres->at(block.x);
      return windows(y - patch.y, kBlockRows) * DETECT_PART_COLUMNS +
             windows(x - patch.x, DETECT_PART_COLUMNS);
    };
    return coverage;
  });
}

size_t KernelScanner::scan(const Subject& subject, size_t first, bool /*is_sliced*/, Hits& hits) {
  const Batch& batch = *std::ranges::find(batches_, static_cast<int>(first),
                                          [](const Batch& each) { return each.bands.first; });
  integrate(subject, batch);
  for (int is_second = 0; batch.diagonals.blocks > 0 && is_second < 2; ++is_second)
    device_.launch(Kernel(modules::detect_pyramid(), "detect_tilted"),
                   {{batch.diagonals.blocks}, {kLineBlock}}, tables_, bands_, parts_, batch.diagonals.first,
                   model_, is_second);
  clear_words(device_, hits_, 1);
  classify(subject, batch);
  if (subject.heat) {
    clear_words(device_, tallies_, kTallyWords);
    device_.launch(Kernel(modules::detect_windows(), "detect_explain"),
                   {{batch.windows.blocks}, {DETECT_PART_COLUMNS, kBlockRows}}, *subject.heat, tallies_,
                   depths_, verdicts_, bands_, parts_, batch.windows.first, model_, heat_grid(subject.size));
  }
  subject.meanwhile();
  collect_hits(std::span(pyramid_->bands).subspan(first, batch.bands.blocks), subject.cascade->window, hits);
  if (subject.heat) count_survivors(hits);
  return first + batch.bands.blocks;
}

void KernelScanner::collect_hits(std::span<const DetectBand> bands, Size window, Hits& hits) const {
  std::vector<int> numbers = hits_.download(std::min(hits_.size(), 1 + kUsualHits));
  const auto count = static_cast<size_t>(numbers[0]);
  if (count > kUsualHits) numbers = hits_.download(1 + count);
  for (const int number : std::span(numbers).subspan(1, count)) {
    if (number < 0) continue;
    const int row = number / model_.pitch;
    const DetectBand& band = *(std::ranges::upper_bound(bands, row, {}, &DetectBand::table_row) - 1);
    hits.boxes.push_back(
        hit_at(band, number % model_.pitch * band.step, (row - band.table_row) * band.step, window));
  }
}

void KernelScanner::count_survivors(Hits& hits) const {
  const std::vector<uint32_t> tallies = tallies_.download();
  for (size_t i = 0; i < tallies.size(); ++i) {
    for (size_t stage = 0; tallies[i] > 0 && stage < i % 256; ++stage) hits.survivors[stage] += tallies[i];
  }
}

}  // namespace hatviz::detect

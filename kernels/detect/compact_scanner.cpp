// The launches of `compact`: the fused integral, and the cascade on tiles.
#include "kernels/detect/kernel_scanner.hpp"
#include "kernels/detect/packed_cascade.hpp"
#include "kernels/tuned_kernel.hpp"
#include "modules/detect/all.hpp"

namespace hatviz::detect {
namespace {

constexpr Knob kTileBlock{"BLOCK", DETECT_BLOCK, DETECT_MOST_TILE_ROWS, 512};
constexpr Knob kTileSharedKb{"SHARED_KB", DETECT_SHARED_KB, 16, 32};
constexpr std::array kTileKnobs{kTileBlock, Knob{"WINDOWS", DETECT_WINDOWS, 1, 4}, kTileSharedKb};

class CompactScanner final : public KernelScanner {
 public:
  CompactScanner(Device& device, const Knobs& knobs)
      : KernelScanner(device, true),
        tiles_(device, Kernel(modules::detect_compact(), "detect_tiles"), knobs),
        block_(kTileBlock.value_in(knobs)),
        pool_words_(DETECT_POOL_WORDS(static_cast<int>(kTileSharedKb.value_in(knobs)))) {
    device.prepare(modules::detect_integral());
  }

 private:
  // It does not depend on the photo's size, so it serves a whole folder.
  std::array<int, 2> prepare(const std::shared_ptr<const Cascade>& cascade) override {
    if (cascade == sent_cascade_) return tile_rows_;
    sent_cascade_ = nullptr;
    const PackedCascade packed(*cascade, pool_words_);
    send(tilings_, packed.tilings);
    send(packed_stages_, packed.stages);
    send(stumps_, packed.stumps);
    send(branches_, packed.branches);
    send(patterns_, packed.patterns);
    send(subsets_, packed.subsets);
    sent_cascade_ = cascade;
    tile_rows_ = {packed.tilings[0].rows, packed.tilings[1].rows};
    return tile_rows_;
  }

  void integrate(const Subject& subject, const Batch& batch) override {
    device_.launch(Kernel(modules::detect_integral(), "detect_integral"),
                   {{batch.bands.blocks}, {DETECT_INTEGRAL_BLOCK}}, tables_, subject.grey, subject.size.width,
                   taps_, bands_, batch.bands.first, model_);
  }

  void classify(const Subject& subject, const Batch& batch) override {
    cover_windows(subject, batch, false);
    device_.launch(tiles_.kernel(), {{batch.windows.blocks}, {block_}}, hits_, verdicts_, depths_,
                   subject.heat ? 1 : 0, tables_, bands_, parts_, batch.windows.first, tilings_,
                   packed_stages_, stumps_, branches_, patterns_, subsets_, nodes_, stages_, model_);
    device_.launch(Kernel(modules::detect_windows(), "detect_confirm"),
                   {{static_cast<unsigned>(device_.info().units)}, {kLineBlock}}, hits_, verdicts_,
                   model_.pitch);
  }

  TunedKernel tiles_;
  unsigned block_;
  int pool_words_;
  std::shared_ptr<const Cascade> sent_cascade_;
  std::array<int, 2> tile_rows_{};
  Buffer<DetectTiling> tilings_;
  Buffer<DetectPackedStage> packed_stages_;
  Buffer<DetectStump> stumps_;
  Buffer<DetectBranch> branches_;
  Buffer<DetectPattern> patterns_;
  Buffer<uint32_t> subsets_;
};

}  // namespace

std::span<const Knob> compact_knobs() {
  return kTileKnobs;
}

std::unique_ptr<Scanner> make_compacting_scanner(Device& device, const Knobs& knobs) {
  return std::make_unique<CompactScanner>(device, knobs);
}

}  // namespace hatviz::detect

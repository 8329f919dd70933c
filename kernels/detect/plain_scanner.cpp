// The launches of `plain`, which need no barriers.
#include "kernels/detect/kernel_scanner.hpp"
#include "modules/detect_pyramid.hpp"
#include "modules/detect_windows.hpp"

namespace hatviz::detect {
namespace {

class PlainScanner final : public KernelScanner {
 public:
  explicit PlainScanner(Device& device) : KernelScanner(device, false) {}

 private:
  std::array<int, 2> prepare(const std::shared_ptr<const Cascade>& /*cascade*/) override {
    return {kBlockRows, kBlockRows};
  }

  void integrate(const Subject& subject, const Batch& batch) override {
    device_.launch(Kernel(modules::detect_pyramid(), "detect_columns"),
                   {{batch.columns.blocks}, {kLineBlock}}, tables_, subject.grey, subject.size.width, taps_,
                   bands_, parts_, batch.columns.first, model_);
    device_.launch(Kernel(modules::detect_pyramid(), "detect_rows"),
                   {{batch.rows.blocks, subject.cascade->is_lbp ? 1U : 2U}, {kLineBlock}}, tables_, bands_,
                   parts_, batch.rows.first, model_);
  }

  void classify(const Subject& subject, const Batch& batch) override {
    const Geometry each_window{{batch.windows.blocks}, {DETECT_PART_COLUMNS, kBlockRows}};
    device_.launch(Kernel(modules::detect_windows(), "detect_first_stage"), each_window, verdicts_, tables_,
                   bands_, parts_, batch.windows.first, nodes_, stages_, model_);
    cover_windows(subject, batch, true);
    device_.launch(Kernel(modules::detect_windows(), "detect_all_stages"), each_window, hits_, depths_,
                   verdicts_, tables_, bands_, parts_, batch.windows.first, nodes_, stages_, model_);
  }
};

}  // namespace

std::unique_ptr<Scanner> make_plain_scanner(Device& device, const Knobs& /*knobs*/) {
  return std::make_unique<PlainScanner>(device);
}

}  // namespace hatviz::detect

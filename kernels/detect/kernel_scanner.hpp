// The search as kernels: what `plain` and `compact` have in common. Bands are stacked into batches, so on a
// GPU a whole 1080p pyramid is a handful of launches.
#pragma once

#include <tuple>

#include "kernels/detect/detector.hpp"

namespace hatviz::detect {

class KernelScanner : public Scanner {
 public:
  const Pyramid& plan(const Subject& subject) final;
  size_t scan(const Subject& subject, size_t first, bool is_sliced, Hits& hits) final;

 protected:
  /// Some consecutive entries of `parts_` or `bands_`, with a block for each.
  struct Grid {
    int first = 0;
    unsigned blocks = 0;
  };
  struct Batch {
    Grid bands;
    Grid windows{};
    Grid columns{};  ///< this and the next only if the integral is not fused
    Grid rows{};
    Grid diagonals{};  ///< only for tilted features
  };
  static constexpr int kLineBlock =
      64;  ///< the threads of a block that has one for each column, row or diagonal
  static constexpr int kBlockRows = 8;  ///< of a block that has a thread for each window

  KernelScanner(Device& device, bool fuses_integral);

  /// Sends whatever else it needs of the cascade. Returns the most rows of windows in a block, for each step.
  virtual std::array<int, 2> prepare(const std::shared_ptr<const Cascade>& cascade) = 0;
  /// Fills the upright tables.
  virtual void integrate(const Subject& subject, const Batch& batch) = 0;
  /// Fills `hits_` and `verdicts_`, and `depths_` if the subject has a heat map. See search.h.
  virtual void classify(const Subject& subject, const Batch& batch) = 0;

  /// For an overlay, before the launch that takes the batch's windows through the cascade.
  void cover_windows(const Subject& subject, const Batch& batch, bool has_thread_for_each);

  template <class T>
  void send(Buffer<T>& buffer, const std::vector<T>& values) {
    buffer.reserve(device_, values.size(), "the detector's tables");
    buffer.upload(values);
  }

  Device& device_;
  DetectModel model_{};
  Buffer<uint32_t> tables_;
  Buffer<uint8_t> verdicts_;
  Buffer<uint8_t> depths_;
  Buffer<int> hits_;
  Buffer<DetectNode> nodes_;
  Buffer<DetectStage> stages_;
  Buffer<DetectBand> bands_;
  Buffer<DetectPart> parts_;
  Buffer<int> taps_;

 private:
  std::pair<int, size_t> form_batches(std::vector<DetectBand>& bands, int pitch);
  void lay_grids(const std::vector<DetectBand>& bands, std::array<int, 2> block_rows, bool has_tilted);
  void collect_hits(std::span<const DetectBand> bands, Size window, Hits& hits) const;
  void count_survivors(Hits& hits) const;

  bool fuses_integral_;
  std::tuple<Size, std::shared_ptr<const Cascade>, Search> planned_;
  std::optional<Pyramid> pyramid_;
  std::vector<Batch> batches_;
  std::vector<DetectPart> host_parts_;
  Buffer<uint32_t> tallies_;
};

}  // namespace hatviz::detect

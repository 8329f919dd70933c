// One launch: what all its blocks share, on whichever threads of the processor they run.
#pragma once

#include <mutex>

#include "interop/ptx/code.hpp"

namespace hatviz::ptx {

/// Thrown to leave a block, once a fatal fault has been recorded.
struct LaunchEnded {};

class Grid {
 public:
  Grid(const Code& code, const Launch& launch, const std::vector<Region>& variables);

  Outcome run();

  /// The last that begins at or before the address, or else the first; null if there are none.
  const Region* region_near(uint64_t address) const;
  std::span<std::byte> parameters() { return parameters_; }
  void print(std::string_view text);

  void report(Fault fault, uint32_t line);
  bool has_reported(Fault::Kind kind, uint32_t line) const {
    return (reported_[line].load(std::memory_order_relaxed) >> static_cast<int>(kind) & 1) != 0;
  }
  /// A read on this line raced with a later write, which is why it found nothing written.
  void excuse_read(uint32_t line);
  bool has_ended() const { return has_ended_.load(std::memory_order_relaxed); }

 private:
  void work();
  uint64_t turns() const { return launch_.only_block ? 1 : launch_.grid.volume(); }
  Dim3 block_at(uint64_t turn) const;

  const Code& code_;
  const Launch& launch_;
  std::vector<Region> regions_;
  std::vector<std::byte> parameters_;
  uint64_t stride_ = 1;
  std::atomic<uint64_t> next_turn_{0};
  std::atomic<bool> has_ended_{false};
  std::vector<std::atomic<uint32_t>> reported_;  ///< for each line, a bit for each kind

  std::mutex mutex_;  ///< guards the rest
  Outcome outcome_;
  std::vector<SourceLine> excused_;
  std::exception_ptr failure_;
};

}  // namespace hatviz::ptx

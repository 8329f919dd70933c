// A device that poses as a card, and holds back the launches that have a Coverage. Any block of those can
// then be run by itself in the emulator. It shares nothing with the emu back end, so it works beside any.
#pragma once

#include <atomic>

#include "interop/block_timer.hpp"
#include "interop/counters.hpp"
#include "interop/emu/cards.hpp"

namespace hatviz {

class Sampler : public Device {
 public:
  using Device::Device;

  /// Those that were held back.
  std::deque<CoveredLaunch> launches;

  /// Any thread may call it, and several at once. A fault only ends the block early.
  virtual KernelProfile run_block(size_t launch, Dim3 block, const RequestObserver& observe = {}) const = 0;
  /// The first argument, which by custom is the result.
  virtual DeviceSpan output_of(size_t launch) const = 0;
  virtual std::string_view ptx_of(size_t launch) const = 0;
  /// Empty unless it was compiled at run time.
  virtual std::string_view source_of(size_t launch) const = 0;
};

/// Why this build has no sampler, and how to get one; empty if it has.
std::string sampler_problem();
/// With `as_gpu`, examples choose what they would on a real card. Work stops early once `cancel` is true.
/// Throws BackendError.
std::unique_ptr<Sampler> open_sampler(const emu::Card& card, bool as_gpu, const std::atomic<bool>& cancel);

}  // namespace hatviz

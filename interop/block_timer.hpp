// Times each block of the launches that have a Coverage, on the processor or on CUDA.
#pragma once

#include <deque>
#include <mutex>
#include <thread>

#include "interop/device.hpp"
#include "support/stopwatch.hpp"

namespace hatviz {

struct BlockTime {
  double start_ms = 0;  ///< from any moment before the first
  double end_ms = 0;
  double cost = 0;    ///< on CUDA, cycles of its SM; on the processor, milliseconds of its thread
  unsigned unit = 0;  ///< the number of that SM or thread
};

struct CoveredLaunch {
  std::string kernel;
  Geometry geometry;
  Coverage coverage;
  std::vector<BlockTime> times{};  ///< for each block, if they were timed
};

/// The device's watcher, for as long as it lives.
class BlockTimer final : public Device::Watcher {
 public:
  explicit BlockTimer(Device& device) : device_(device) { device.watcher = this; }
  BlockTimer(const BlockTimer&) = delete;
  BlockTimer& operator=(const BlockTimer&) = delete;
  ~BlockTimer() { device_.watcher = nullptr; }

  static bool suits(const DeviceInfo& device) { return device.is_host || device.traits.has_nvrtc; }

  bool take_launch(const Kernel& kernel, const Geometry& geometry,
                   std::span<const Device::Argument> arguments, std::optional<Coverage> coverage) override;
  Task wrap_tasks(std::string_view name, size_t count, const Task& task, Coverage coverage) override;

  std::deque<CoveredLaunch> launches;

 private:
  CoveredLaunch& note(std::string_view name, const Geometry& geometry, Coverage coverage);
  Task timed(CoveredLaunch& launch, const Task& task);
  void time_on_cuda(CoveredLaunch& launch, const Kernel& kernel, std::span<const Device::Argument> arguments);

  Device& device_;
  Stopwatch clock_;
  std::mutex mutex_;  ///< guards threads_
  std::map<std::thread::id, unsigned> threads_;
  std::optional<uint64_t> first_ns_;
  std::map<const KernelEntry*, std::unique_ptr<Program>> programs_;
};

}  // namespace hatviz

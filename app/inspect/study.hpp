// A scene, run again on a device of its own, to find where its blocks lie and what each one does.
#pragma once

#include "app/core/capabilities/block_layout.hpp"
#include "app/core/example.hpp"
#include "app/inspect/overlay.hpp"
#include "interop/backends.hpp"
#include "interop/sampler.hpp"
#include "kernels/kernel_edit.hpp"

namespace hatviz {

/// What is on show.
struct StudySubject {
  const Example* example = nullptr;
  const KernelVariant* kernel = nullptr;
  Scene scene{};
  DeviceInfo device{};
  DeviceRequest request{};  ///< opens that device again. Its `gpu` is the card that is emulated
  std::any state{};         ///< a runner's, for an example that remembers
  std::shared_ptr<const KernelEdit> edit{};
};

struct StudiedBlock {
  uint32_t launch;
  uint32_t number;  ///< within its grid
  size_t first_patch;
  size_t end_patch;
  std::optional<Counters> counters{};  ///< once it has been sampled
};

class Study {
 public:
  enum class Method {
    timed,    ///< every block, on the device that draws; without CUDA, on the processor
    sampled,  ///< some blocks, in the emulator
  };

  /// Gives the method that the overlay needs there. Throws BackendError if this build has none.
  static Method method_for(Overlay overlay, const DeviceInfo& device);
  /// Runs the scene. It ends early, with no blocks, once `cancel` is true. Throws InputError or BackendError.
  Study(StudySubject subject, Method method, const std::atomic<bool>& cancel);
  Study(const Study&) = delete;
  Study& operator=(const Study&) = delete;
  ~Study();

  /// Counts more blocks, spread evenly, until about so many warp instructions have run in all. The same
  /// figure always takes the same blocks.
  void sample(uint64_t instructions);
  size_t sampled() const { return sampled_; }

  /// Null for a study that is timed.
  const Sampler* sampler() const { return sampler_; }
  const emu::Card& card() const { return *card_; }
  const DeviceInfo& device() const { return device_->info(); }
  const StudySubject& subject() const { return subject_; }
  /// Another than the subject's, if that cannot run on this study's device.
  const KernelVariant& kernel() const { return *kernel_; }
  const BlockMap& map() const { return map_; }
  const std::vector<StudiedBlock>& blocks() const { return blocks_; }
  const std::deque<CoveredLaunch>& launches() const {
    return sampler_ != nullptr ? sampler_->launches : timer_->launches;
  }
  const CoveredLaunch& launch_of(const StudiedBlock& block) const { return launches()[block.launch]; }
  Dim3 index_of(const StudiedBlock& block) const {
    return launch_of(block).geometry.grid.position(block.number);
  }
  std::span<const Patch> patches_of(const StudiedBlock& block) const {
    return std::span(patches_).subspan(block.first_patch, block.end_patch - block.first_patch);
  }
  /// The launch with the most blocks.
  size_t main_launch() const { return main_launch_; }
  /// Summed over the sampled blocks of that launch's kernel.
  const KernelProfile& profile() const { return profile_; }

 private:
  void open_device(Method method);
  void run_scene();
  void list_blocks();

  StudySubject subject_;
  const std::atomic<bool>& cancel_;
  const emu::Card* card_;
  // In this order, so that each is destroyed before what it uses.
  std::shared_ptr<Device> device_;
  Sampler* sampler_ = nullptr;
  std::optional<EditedKernels> edited_;
  std::optional<BlockTimer> timer_;
  std::unique_ptr<Runner> runner_;
  const KernelVariant* kernel_ = nullptr;

  BlockMap map_;
  std::vector<StudiedBlock> blocks_;
  Patches patches_;
  size_t main_launch_ = 0;
  size_t sampled_ = 0;
  uint64_t instructions_ = 0;
  KernelProfile profile_;
};

/// By the method that the overlay needs. A kernel whose tasks are not divided by the picture is sampled.
std::unique_ptr<Study> run_study(const StudySubject& subject, Overlay overlay,
                                 const std::atomic<bool>& cancel);
/// With the edit's knobs, if it sets any.
std::unique_ptr<Runner> create_runner(const Example& example, Device& device, const KernelVariant& kernel,
                                      const KernelEdit* edit);

}  // namespace hatviz

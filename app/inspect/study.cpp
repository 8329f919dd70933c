#include "app/inspect/study.hpp"

#include <algorithm>
#include <numeric>

#include "app/core/tuning.hpp"
#include "support/error.hpp"
#include "support/machine.hpp"
#include "support/thread_pool.hpp"

namespace hatviz {
namespace {

/// The one that is asked for, or else one that makes the same choices of precision as the device.
const emu::Card& card_for(const StudySubject& subject) {
  if (const emu::Card* named = emu::find_card(subject.request.gpu)) return *named;
  const bool is_double_slow = subject.device.float_fma_per_s > 8 * subject.device.double_fma_per_s;
  return is_double_slow ? *emu::find_card("rtx4090") : emu::kCards.front();
}

/// Steps of this length reach every block once, and leave no large gap at any time.
size_t golden_step(size_t count) {
  auto step = static_cast<size_t>(0.6180339887 * static_cast<double>(count));
  while (std::gcd(step, count) != 1) ++step;
  return step;
}

}  // namespace

std::unique_ptr<Runner> create_runner(const Example& example, Device& device, const KernelVariant& kernel,
                                      const KernelEdit* edit) {
  std::unique_ptr<Runner> runner = example.create(device, kernel);
  auto* tunable = runner->capability<Tunable>();
  if (Knobs knobs = edit != nullptr ? edit->knobs_for(kernel) : Knobs(); tunable != nullptr && !knobs.empty())
    tunable->set_tuning({&kernel, std::move(knobs)});
  return runner;
}

Study::Method Study::method_for(Overlay overlay, const DeviceInfo& device) {
  if (overlay == Overlay::cost && BlockTimer::suits(device) && !device.emulated) return Method::timed;
  if (sampler_problem().empty()) return Method::sampled;
  if (overlay == Overlay::blocks || overlay == Overlay::cost) return Method::timed;
  throw BackendError(sampler_problem());
}

std::unique_ptr<Study> run_study(const StudySubject& subject, Overlay overlay,
                                 const std::atomic<bool>& cancel) {
  auto study = std::make_unique<Study>(subject, Study::method_for(overlay, subject.device), cancel);
  if (!study->blocks().empty() || study->sampler() != nullptr || !sampler_problem().empty() || cancel)
    return study;
  study.reset();
  return std::make_unique<Study>(subject, Study::Method::sampled, cancel);
}

Study::Study(StudySubject subject, Method method, const std::atomic<bool>& cancel)
    : subject_(std::move(subject)), cancel_(cancel), card_(&card_for(subject_)) {
  open_device(method);
  run_scene();
  if (!cancel_) list_blocks();
}

Study::~Study() = default;

void Study::open_device(Method method) {
  if (method == Method::sampled) {
    std::unique_ptr<Sampler> sampler = open_sampler(*card_, subject_.device.is_gpu, cancel_);
    sampler_ = sampler.get();
    device_ = std::move(sampler);
  } else {
    DeviceRequest request = subject_.request;
    request.tracing = {};
    if (!BlockTimer::suits(subject_.device)) request = {.backend = "cpu"};
    device_ = hatviz::open_device(request, {}).device;
    timer_.emplace(*device_);
  }
  const Example& example = *subject_.example;
  kernel_ = subject_.kernel->runs_on(device()) ? subject_.kernel : &example.fastest_kernel(device());
  if (!kernel_->runs_on(device())) throw BackendError(sampler_problem());
  const bool takes_edit = subject_.edit && device().traits.has_compiler;
  if (takes_edit) edited_.emplace(*device_, subject_.edit);
  runner_ = create_runner(example, *device_, *kernel_,
                          takes_edit && kernel_ == subject_.kernel ? subject_.edit.get() : nullptr);
}

void Study::run_scene() {
  constexpr Budget kSlice{50};
  runner_->import_state(std::exchange(subject_.state, {}));
  runner_->configure(subject_.scene, false);
  while (!cancel_ && !runner_->advance(kSlice).complete) {
  }
}

void Study::list_blocks() {
  auto* layout = runner_->capability<BlockLayout>();
  if (layout == nullptr) return;
  map_ = layout->block_map(subject_.scene.size);
  for (uint32_t index = 0; index < launches().size(); ++index) {
    const CoveredLaunch& launch = launches()[index];
    const Dim3 grid = launch.geometry.grid;
    if (grid.volume() > launches()[main_launch_].geometry.grid.volume()) main_launch_ = index;
    for (uint32_t number = 0; number < grid.volume(); ++number) {
      const size_t first = patches_.size();
      launch.coverage.patches(grid.position(number), patches_);
      blocks_.push_back({index, number, first, patches_.size()});
    }
  }
}

// Batches grow from two, since one block may be most of the budget.
void Study::sample(uint64_t instructions) {
  constexpr size_t kLargestBatch = 256;
  constexpr uint64_t kSettingUp = 2000;  ///< what a block costs beyond its instructions
  if (sampler_ == nullptr || blocks_.empty()) return;
  const size_t step = golden_step(blocks_.size());
  ThreadPool pool(usable_threads());
  while (sampled_ < blocks_.size() && instructions_ < instructions && !cancel_) {
    std::vector<KernelProfile> profiles(
        std::min({2 + sampled_ / 2, kLargestBatch, blocks_.size() - sampled_}));
    const auto block_at = [&](size_t i) -> StudiedBlock& {
      return blocks_[(blocks_.size() / 2 + (sampled_ + i) * step) % blocks_.size()];
    };
    pool.run(profiles.size(),
             [&](size_t i) { profiles[i] = sampler_->run_block(block_at(i).launch, index_of(block_at(i))); });
    for (size_t i = 0; i < profiles.size(); ++i) {
      block_at(i).counters = profiles[i].total;
      instructions_ += profiles[i].total.warp_instructions + kSettingUp;
      if (launch_of(block_at(i)).kernel == launches()[main_launch_].kernel) profile_.add(profiles[i]);
    }
    sampled_ += profiles.size();
  }
}

}  // namespace hatviz

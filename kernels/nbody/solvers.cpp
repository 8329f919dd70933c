#include "kernels/nbody/solvers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "kernels/nbody/launch.hpp"
#include "kernels/nbody/simd.hpp"
#include "kernels/tuned_kernel.hpp"
#include "modules/nbody/all.hpp"

namespace hatviz::nbody {
namespace {

constexpr double kLaunchSeconds = 0.016;
constexpr double kInstructionsPerPull = 13;
constexpr double kUsualTheta = 0.8;
constexpr double kPullsPerWalk = 5000;  ///< what a body's walk costs at that θ, on the high side
/// In float. If each thread has more, a launch that fills a GPU takes longer than kLaunchSeconds.
constexpr double kMostPullsToFill = 250'000;
constexpr unsigned kBlocksPerUnit =
    8;  ///< of the tiled sum: 32 warps, and little loss to an uneven last wave

constexpr Knob kTargetsKnob{"TARGETS", NBODY_TARGETS, 1, 8};
constexpr std::array kTiledKnobs{Knob{"WALK_TARGETS", NBODY_WALK_TARGETS, 1, 4},
                                 Knob{"WALK_BATCH", NBODY_WALK_BATCH, NBODY_GROUP, 256}, kTargetsKnob};

/// A solver's kernel in each precision, without and with the potential.
struct SolverCode {
  const Module& (*in_float)() = nullptr;
  const Module& (*in_double)() = nullptr;
  std::string_view name{};
  std::string_view with_potential{};
  unsigned block = 0;

  const Module& module(Arithmetic arithmetic) const {
    return arithmetic == Arithmetic::float32 ? in_float() : in_double();
  }
};

/// Empty for host code.
struct Plan {
  SolverCode direct{};
  SolverCode walk{};
  bool is_tiled = false;
};

/// The bodies lie in one row, in the solver's order. A thread's are a block's length apart.
void cover_bodies(Device& device, const NbodyRange& range, unsigned per_block, unsigned threads) {
  device.cover([&] {
    Coverage runs = runs_of(per_block, range.first, range.end, range.count);
    runs.thread_at = [=](Dim3 /*block*/, int64_t body, int64_t /*row*/) {
      return (static_cast<unsigned>(body) - range.first) % threads;
    };
    runs.starts_again = range.first == 0;
    return runs;
  });
}

class LoadedCode {
 public:
  LoadedCode(Device& device, const SolverCode& code, Arithmetic arithmetic, const Knobs& knobs)
      : forces_(device, Kernel(code.module(arithmetic), code.name), knobs),
        with_potential_(device, Kernel(code.module(arithmetic), code.with_potential), knobs) {}

  const Kernel& kernel_for(const NbodyRange& range) const {
    return (range.with_potential != 0 ? with_potential_ : forces_).kernel();
  }

 private:
  TunedKernel forces_;
  TunedKernel with_potential_;
};

/// The fewest targets worth a launch, if each has a thread that takes so many pulls. They fill a GPU, unless
/// that would take so long that a display's watchdog might end it. With under two warps on a unit, a launch
/// would hardly be shorter.
template <class Real>
double fewest_targets(const DeviceInfo& info, double pulls) {
  const double least = 2.0 * NBODY_GROUP * info.units;
  if (!info.has_warps()) return least;
  const double float_pulls = sizeof(Real) == 4 ? pulls : pulls * info.float_fma_per_s / info.double_fma_per_s;
  return std::max(
      least, static_cast<double>(info.threads_to_fill) / 2 * std::min(1.0, kMostPullsToFill / float_pulls));
}

/// A multiple of `granule`, for targets that each take so many pulls. A kernel that splits its sources fills
/// the device with any number of targets.
template <class Real>
unsigned launch_size(const DeviceInfo& info, bool is_host_code, unsigned count, double pulls,
                     unsigned granule, bool splits_sources) {
  const double rate = (sizeof(Real) == 4 ? info.float_fma_per_s : info.double_fma_per_s) *
                      (is_host_code ? 64 / sizeof(Real) : 1);
  const double fewest = splits_sources ? granule : fewest_targets<Real>(info, pulls);
  const double targets = std::max(fewest, rate * kLaunchSeconds / kInstructionsPerPull / pulls);
  // Launches of equal size, so that no last small one leaves the device idle.
  const double launches = std::max(1.0, std::ceil(count / targets));
  return granule * static_cast<unsigned>(std::ceil(count / launches / granule));
}

template <class Real>
class DirectSolver final : public ForceSolver {
 public:
  DirectSolver(Device& device, const KernelVariant& variant, const Knobs& knobs, unsigned count)
      : device_(device),
        plan_(variant.plan_as<Plan>()),
        block_targets_(plan_.is_tiled ? NBODY_TILE * kTargetsKnob.value_in(knobs)
                                      : std::max(plan_.direct.block, NBODY_GROUP)),
        launch_targets_(launch_size<Real>(device.info(), variant.is_host_code(), count, count, block_targets_,
                                          plan_.is_tiled)) {
    if (!variant.is_host_code()) code_.emplace(device, plan_.direct, kArithmeticOf<Real>, knobs);
    if (!plan_.is_tiled) return;
    const unsigned wanted_blocks = kBlocksPerUnit * static_cast<unsigned>(device.info().units);
    shares_ =
        std::min(divide_up(wanted_blocks, launch_targets_ / block_targets_), divide_up(count, NBODY_TILE));
    if (shares_ == 1) return;
    rows_ = {device, size_t{shares_} * std::min(count, launch_targets_), "the forces"};
    device.prepare(plan_.direct.module(kArithmeticOf<Real>));
  }

  unsigned targets_per_launch() const override { return launch_targets_; }
  void begin(DeviceSpan /*positions*/, double /*theta*/, double /*softening2*/) override {}

  void pull(DeviceSpan forces, DeviceSpan positions, const NbodyRange& range, double softening2) override {
    cover_bodies(device_, range, block_targets_, std::max(plan_.direct.block, 1U));
    if (!code_) return simd::sum_directly(device_, forces, positions, range, static_cast<Real>(softening2));
    const unsigned targets = range.end - range.first;
    device_.launch(code_->kernel_for(range),
                   {{divide_up(targets, block_targets_), shares_}, {plan_.direct.block}},
                   shares_ > 1 ? DeviceSpan(rows_) : forces, positions, range, static_cast<Real>(softening2));
    if (shares_ == 1) return;
    device_.launch(Kernel(plan_.direct.module(kArithmeticOf<Real>), "nbody_add_shares"), threads(targets),
                   forces, rows_, range, shares_);
  }

 private:
  Device& device_;
  const Plan& plan_;
  unsigned block_targets_;
  unsigned launch_targets_;
  unsigned shares_ = 1;      ///< of the sources
  Buffer<Four<Real>> rows_;  ///< from each share, the forces on the targets of a launch
  std::optional<LoadedCode> code_;
};

template <class Real>
class TreeSolver final : public ForceSolver {
 public:
  TreeSolver(Device& device, const KernelVariant& variant, const Knobs& knobs, unsigned count)
      : plan_(variant.plan_as<Plan>()), tree_(device, count) {
    if (!variant.is_host_code()) code_.emplace(device, plan_.walk, kArithmeticOf<Real>, knobs);
    size_launches(kUsualTheta);
  }

  unsigned targets_per_launch() const override { return launch_targets_; }

  void begin(DeviceSpan positions, double theta, double softening2) override {
    size_launches(theta);
    tree_.build(positions, theta, static_cast<Real>(softening2));
  }

  void pull(DeviceSpan forces, DeviceSpan /*positions*/, const NbodyRange& range,
            double softening2) override {
    cover_bodies(tree_.device, range, code_ ? plan_.walk.block : simd::kWalkersInTask,
                 std::max(plan_.walk.block, 1U));
    if (!code_) return simd::walk(tree_, forces, range, static_cast<Real>(softening2));
    tree_.device.launch(code_->kernel_for(range), threads(range.end - range.first, plan_.walk.block), forces,
                        tree_.curve.order(), tree_.centres, tree_.extents, tree_.moments, tree_.parts,
                        tree_.device_levels, range, static_cast<Real>(softening2));
  }

  std::optional<TreeLayout> tree() const override {
    return TreeLayout{tree_.curve.order(), tree_.extents, sizeof(Extent<Real>), tree_.levels};
  }

 private:
  void size_launches(double theta) {
    const double walk = kPullsPerWalk * std::pow(kUsualTheta / std::max(theta, 1e-6), 1.5);
    launch_targets_ = launch_size<Real>(tree_.device.info(), !code_, tree_.count,
                                        std::min<double>(walk, tree_.count), NBODY_GROUP, false);
  }

  const Plan& plan_;
  unsigned launch_targets_ = 0;
  Tree<Real> tree_;
  std::optional<LoadedCode> code_;
};

template <class Real>
std::unique_ptr<ForceSolver> make_solver(Device& device, const KernelVariant& variant, const Knobs& knobs,
                                         Solver solver, unsigned count) {
  if (solver == Solver::tree) return std::make_unique<TreeSolver<Real>>(device, variant, knobs, count);
  return std::make_unique<DirectSolver<Real>>(device, variant, knobs, count);
}

}  // namespace

std::span<const KernelVariant> variants() {
  using Needs = KernelVariant::Needs;
  // clang-format off
  static const std::vector<KernelVariant> table{
      {"plain", "one thread per body, reading the others from memory",
       Needs::nothing, {modules::nbody_float, "nbody_plain"},
       Plan{{modules::nbody_float, modules::nbody_double, "nbody_plain", "nbody_plain", 64},
            {modules::nbody_float, modules::nbody_double, "nbody_walk", "nbody_walk", 128}}},
      {"tiled", "sources in shared memory, and several targets per thread",
       Needs::barriers, {modules::nbody_tiled_float, "nbody_tiled"},
       Plan{{modules::nbody_tiled_float, modules::nbody_tiled_double, "nbody_tiled", "nbody_tiled_potential", NBODY_TILE},
            {modules::nbody_walk_float, modules::nbody_walk_double, "nbody_walk_tiled", "nbody_walk_tiled_potential", NBODY_GROUP},
            true},
       KernelVariant::Grade::full, kTiledKnobs},
      {"simd", "targets across the lanes, and a corrected estimate of 1/r",
       Needs::host, {"nbody/forces_simd.cpp", "sum_directly"}, Plan{}},
  };
  // clang-format on
  return table;
}

Solver faster_solver(const DeviceInfo& device, size_t count) {
  // On a GPU the tree's 35 small launches and its longest warp take about this, however few the bodies are.
  // The direct sum gets far in that time.
  constexpr double kLeastTreeSeconds = 6e-4;
  const double break_even =
      device.is_gpu
          ? std::max(16384.0, std::sqrt(kLeastTreeSeconds * device.float_fma_per_s / kInstructionsPerPull))
          : 4500;
  return static_cast<double>(count) > break_even ? Solver::tree : Solver::direct;
}

double bodies_per_step(const DeviceInfo& device, double seconds) {
  if (device.is_host) return 500'000 * seconds * device.units;
  // Near a million bodies, a step counts some 54,000 instructions for each. A GPU may issue on two cycles in
  // three. A processor that poses as one does worse.
  return seconds * device.float_fma_per_s / (device.is_gpu ? 80'000 : 100'000);
}

std::unique_ptr<ForceSolver> ForceSolver::create(Device& device, const KernelVariant& variant,
                                                 const Knobs& knobs, Arithmetic arithmetic, Solver solver,
                                                 unsigned count) {
  return arithmetic == Arithmetic::float32 ? make_solver<float>(device, variant, knobs, solver, count)
                                           : make_solver<double>(device, variant, {}, solver, count);
}

}  // namespace hatviz::nbody

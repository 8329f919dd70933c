// Forces on the CPU. Targets lie across the lanes and sources are broadcast, so each body's terms are added
// in one order whatever the number of threads. The tree walk gathers a group's sources into a list, and then
// is the direct sum over that list. Bound by the FMA units.
#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/nbody/simd.hpp"
#include "kernels/simd_targets.hpp"
#include "support/geometry.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/nbody/forces_simd.cpp"
// clang-format off: the first includes this file again for each instruction set
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace hatviz::nbody::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Up to NBODY_GROUP targets, and the sums so far.
template <class Real>
class Targets {
 public:
  Targets(std::span<const Four<Real>> bodies, Real softening2, bool with_potential)
      : count_(bodies.size()), softening2_(softening2), with_potential_(with_potential) {
    for (size_t i = 0; i < NBODY_GROUP; ++i) {
      const Four<Real>& body = bodies[std::min(i, count_ - 1)];
      at_[i] = body.x;
      at_[i + NBODY_GROUP] = body.y;
      at_[i + 2 * NBODY_GROUP] = body.z;
    }
  }

  void add(std::span<const Four<Real>> sources) {
    constexpr size_t kRun = 1024;  // summed apart, or a million small terms would be rounded away
    for (size_t first = 0; first < sources.size(); first += kRun) {
      const auto run = sources.subspan(first, std::min(kRun, sources.size() - first));
      for (size_t i = 0; i < count_; i += 2 * kLanes)
        with_potential_ ? add<true>(run, i) : add<false>(run, i);
    }
  }

  Four<Real> result(size_t i) const { return {sums_[0][i], sums_[1][i], sums_[2][i], sums_[3][i]}; }

 private:
  using Tag = hn::CappedTag<Real, NBODY_GROUP / 2>;
  using Vector = hn::Vec<Tag>;
  static constexpr Tag kTag{};
  static constexpr size_t kLanes = hn::MaxLanes(Tag{});
  /// x86's estimate of 1/√x has 12 bits, which one correction makes 22. Others have too few for that.
  static constexpr bool kEstimates = sizeof(Real) == 4 && HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3;

  /// m / r³, or two thirds of it if kEstimates: for y ≈ 1/r, 1/r³ = 3/2·y³·(5/3 − r²y²) to second order.
  static HWY_INLINE Vector strength_of(Vector mass, Vector r2) {
    if constexpr (kEstimates) {
      const Vector y = hn::ApproximateReciprocalSqrt(r2);
      const Vector y2 = y * y;
      return (mass * y) * y2 * hn::NegMulAdd(r2, y2, hn::Set(kTag, Real{5} / 3));
    } else {
      return mass / (r2 * hn::Sqrt(r2));
    }
  }

  /// Two vectors of targets in step, which just fills 16 registers. Inlined, it would spill a sum.
  template <bool kPotential>
  HWY_NOINLINE void add(std::span<const Four<Real>> sources, size_t first) {
    const Vector zero = hn::Zero(kTag);
    const Vector softening2 = hn::Set(kTag, softening2_);
    const Real* at = &at_[first];
    Vector sums[2][4] = {{zero, zero, zero, zero}, {zero, zero, zero, zero}};
    for (const Four<Real>& source : sources) {
      HWY_FENCE;  // the targets are read from the cache each time: there are no registers left to hold them
      Vector x[2], y[2], z[2], r2[2];
#pragma GCC unroll 2
      for (size_t v = 0; v < 2; ++v) {
        x[v] = hn::Set(kTag, source.x) - hn::Load(kTag, at + v * kLanes);
        y[v] = hn::Set(kTag, source.y) - hn::Load(kTag, at + v * kLanes + NBODY_GROUP);
        z[v] = hn::Set(kTag, source.z) - hn::Load(kTag, at + v * kLanes + 2 * NBODY_GROUP);
        r2[v] = hn::MulAdd(x[v], x[v], hn::MulAdd(y[v], y[v], hn::MulAdd(z[v], z[v], softening2)));
      }
#pragma GCC unroll 2
      for (size_t v = 0; v < 2; ++v) {
        const Vector strength = strength_of(hn::Set(kTag, source.w), r2[v]);
        sums[v][0] = hn::MulAdd(x[v], strength, sums[v][0]);
        sums[v][1] = hn::MulAdd(y[v], strength, sums[v][1]);
        sums[v][2] = hn::MulAdd(z[v], strength, sums[v][2]);
        if (!kPotential) continue;
        sums[v][3] +=
            hn::IfThenZeroElse(hn::Abs(x[v]) + hn::Abs(y[v]) + hn::Abs(z[v]) == zero, strength * r2[v]);
      }
    }
#pragma GCC unroll 8
    for (size_t k = 0; k < 8; ++k) {
      Real* total = &sums_[k % 4][first + k / 4 * kLanes];
      hn::Store(hn::MulAdd(sums[k / 4][k % 4], hn::Set(kTag, kEstimates ? 1.5 : 1), hn::Load(kTag, total)),
                kTag, total);
    }
  }

  size_t count_;
  Real softening2_;
  bool with_potential_;
  alignas(64) std::array<Real, 3 * NBODY_GROUP> at_;  ///< every x, then y, then z
  alignas(64) std::array<std::array<Real, NBODY_GROUP>, 4> sums_{};
};

template <class Real>
void sum_range(Device& device, DeviceSpan forces, DeviceSpan positions, const NbodyRange& range,
               Real softening2) {
  const std::span<const Four<Real>> bodies(positions.host_pointer<Four<Real>>(), range.count);
  device.run_tasks("nbody_simd", divide_up(range.end - range.first, NBODY_GROUP), [&](size_t task) HWY_ATTR {
    const size_t first = range.first + task * NBODY_GROUP;
    const size_t count = std::min<size_t>(NBODY_GROUP, range.end - first);
    Targets<Real> targets(bodies.subspan(first, count), softening2, range.with_potential != 0);
    targets.add(bodies);
    for (size_t i = 0; i < count; ++i) forces.host_pointer<Four<Real>>()[first + i] = targets.result(i);
  });
}

/// Goes down the tree a level at a time and without branches, since whether a node opens cannot be predicted.
template <class Real>
void walk_group(const Tree<Real>& tree, size_t group, Targets<Real>& targets) {
  thread_local std::vector<uint32_t> open;
  thread_local std::vector<uint32_t> next;
  thread_local std::vector<Four<Real>> sources;
  const auto make_room = [](auto& list, size_t size) HWY_ATTR {
    if (list.size() < size) list.resize(2 * size);
    return list.data();
  };
  const auto [low, high] =
      tree.boxes.template host_pointer<std::array<Four<Real>, 2>>()[tree.levels.starts[1] + group];
  const auto gap2 = [](Real at, Real from, Real to) HWY_ATTR {
    const Real gap = at - std::min(std::max(at, from), to);
    return gap * gap;
  };
  *make_room(open, 1) = 0;
  size_t opened = 1;
  size_t listed = 0;
  for (unsigned level = tree.levels.top; level-- > 0;) {
    const Four<Real>* centres = tree.centres.template host_pointer<Four<Real>>() + tree.levels.starts[level];
    const auto* extents =
        tree.extents.template host_pointer<std::array<Real, 2>>() + tree.levels.starts[level];
    const uint32_t nodes = tree.levels.starts[level + 1] - tree.levels.starts[level];
    uint32_t* to_open = make_room(next, NBODY_FAN * opened);
    Four<Real>* list = make_room(sources, listed + NBODY_FAN * opened);
    for (const uint32_t parent : std::span(open.data(), std::exchange(opened, 0))) {
      for (uint32_t i = parent * NBODY_FAN; i < std::min((parent + 1) * NBODY_FAN, nodes); ++i) {
        const Four<Real> centre = centres[i];
        const Real distance2 =
            gap2(centre.x, low.x, high.x) + gap2(centre.y, low.y, high.y) + gap2(centre.z, low.z, high.z);
        const size_t is_far =
            size_t{distance2 >= extents[i][0]} & size_t{distance2 * distance2 * high.w >= extents[i][1]};
        list[listed] = centre;
        to_open[opened] = i;
        listed += is_far;
        opened += 1 - is_far;
      }
    }
    open.swap(next);
  }
  const Four<Real>* bodies = tree.sorted.template host_pointer<Four<Real>>();
  Four<Real>* list = make_room(sources, listed + NBODY_LEAF * opened);
  for (const uint32_t leaf : std::span(open.data(), opened)) {
    std::memcpy(list + listed, bodies + leaf * NBODY_LEAF,
                NBODY_LEAF * sizeof *list);  // the array is padded for this
    listed += std::min(NBODY_LEAF, tree.count - leaf * NBODY_LEAF);
  }
  targets.add({list, listed});
}

template <class Real>
void walk_range(const Tree<Real>& tree, DeviceSpan forces, const NbodyRange& range, Real softening2) {
  constexpr unsigned kTask = 4 * NBODY_GROUP;
  const uint32_t* order = tree.orders[0].template host_pointer<uint32_t>();
  tree.device.run_tasks(
      "nbody_walk_simd", divide_up(range.end - range.first, kTask), [&](size_t task) HWY_ATTR {
        const size_t start = range.first + task * kTask;
        for (size_t first = start; first < std::min<size_t>(start + kTask, range.end); first += NBODY_GROUP) {
          const size_t count = std::min<size_t>(NBODY_GROUP, range.end - first);
          Targets<Real> targets({tree.sorted.template host_pointer<Four<Real>>() + first, count}, softening2,
                                range.with_potential != 0);
          walk_group(tree, first / NBODY_GROUP, targets);
          for (size_t i = 0; i < count; ++i)
            forces.host_pointer<Four<Real>>()[order[first + i]] = targets.result(i);
        }
      });
}

void sum_floats(Device& device, DeviceSpan forces, DeviceSpan positions, const NbodyRange& range,
                float softening2) {
  sum_range(device, forces, positions, range, softening2);
}
void sum_doubles(Device& device, DeviceSpan forces, DeviceSpan positions, const NbodyRange& range,
                 double softening2) {
  sum_range(device, forces, positions, range, softening2);
}
void walk_floats(const Tree<float>& tree, DeviceSpan forces, const NbodyRange& range, float softening2) {
  walk_range(tree, forces, range, softening2);
}
void walk_doubles(const Tree<double>& tree, DeviceSpan forces, const NbodyRange& range, double softening2) {
  walk_range(tree, forces, range, softening2);
}

}  // namespace hatviz::nbody::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hatviz::nbody::simd {

HWY_EXPORT(sum_floats);
HWY_EXPORT(sum_doubles);
HWY_EXPORT(walk_floats);
HWY_EXPORT(walk_doubles);

void sum_directly(Device& device, DeviceSpan forces, DeviceSpan positions, const NbodyRange& range,
                  float softening2) {
  HWY_DYNAMIC_DISPATCH(sum_floats)(device, forces, positions, range, softening2);
}
void sum_directly(Device& device, DeviceSpan forces, DeviceSpan positions, const NbodyRange& range,
                  double softening2) {
  HWY_DYNAMIC_DISPATCH(sum_doubles)(device, forces, positions, range, softening2);
}
void walk(const Tree<float>& tree, DeviceSpan forces, const NbodyRange& range, float softening2) {
  HWY_DYNAMIC_DISPATCH(walk_floats)(tree, forces, range, softening2);
}
void walk(const Tree<double>& tree, DeviceSpan forces, const NbodyRange& range, double softening2) {
  HWY_DYNAMIC_DISPATCH(walk_doubles)(tree, forces, range, softening2);
}

}  // namespace hatviz::nbody::simd
#endif

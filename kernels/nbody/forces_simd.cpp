// Forces on the CPU. Targets lie across the lanes and sources are broadcast, so each body's terms are added
// in one order whatever the number of threads. The tree walk gathers a part's sources into two lists, of
// points and of quadrupoles, and then sums over those. Bound by the FMA units.
#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>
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

  /// Those of the tree's nodes, each with its quadrupole.
  void add(const Tree<Real>& tree, std::span<const uint32_t> nodes) {
    for (size_t i = 0; i < count_; i += kLanes)
      with_potential_ ? add<true>(tree, nodes, i) : add<false>(tree, nodes, i);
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

  static HWY_INLINE Vector inverse_root(Vector r2) {
    if constexpr (kEstimates) {
      const Vector y = hn::ApproximateReciprocalSqrt(r2);
      return hn::MulAdd(hn::NegMulAdd(r2 * y, y, hn::Set(kTag, 1)), y * hn::Set(kTag, 0.5), y);
    } else {
      return hn::Set(kTag, 1) / hn::Sqrt(r2);
    }
  }

  /// As pull_quadrupole in tree.h, for one vector of targets.
  template <bool kPotential>
  HWY_NOINLINE void add(const Tree<Real>& tree, std::span<const uint32_t> nodes, size_t first) {
    const auto* centres = tree.centres.template host_pointer<Four<Real>>();
    const auto* moments = tree.moments.template host_pointer<Moments<Real>>();
    const auto all = [](Real value) HWY_ATTR { return hn::Set(kTag, value); };
    const Real* at = &at_[first];
    Vector sums[4] = {all(0), all(0), all(0), all(0)};
    for (const uint32_t node : nodes) {
      const Four<Real>& centre = centres[node];
      const Moments<Real>& s = moments[node - tree.levels.starts[1]];
      const Vector x = all(centre.x) - hn::Load(kTag, at);
      const Vector y = all(centre.y) - hn::Load(kTag, at + NBODY_GROUP);
      const Vector z = all(centre.z) - hn::Load(kTag, at + 2 * NBODY_GROUP);
      const Vector inverse =
          inverse_root(hn::MulAdd(x, x, hn::MulAdd(y, y, hn::MulAdd(z, z, all(softening2_)))));
      const Vector u = inverse * inverse;
      const Vector ex = x * u;
      const Vector ey = y * u;
      const Vector ez = z * u;
      const Vector gx = hn::MulAdd(all(s.xx), ex, hn::MulAdd(all(s.xy), ey, all(s.xz) * ez));
      const Vector gy = hn::MulAdd(all(s.xy), ex, hn::MulAdd(all(s.yy), ey, all(s.yz) * ez));
      const Vector gz = hn::MulAdd(all(s.xz), ex, hn::MulAdd(all(s.yz), ey, all(s.zz) * ez));
      const Vector along = hn::MulAdd(ex, gx, hn::MulAdd(ey, gy, ez * gz));
      const Vector mass = hn::MulAdd(all(2.5), along, hn::NegMulAdd(all(s.half_trace), u, all(centre.w)));
      const Vector cube = inverse * u;
      sums[0] = hn::MulAdd(hn::MulSub(mass, x, gx), cube, sums[0]);
      sums[1] = hn::MulAdd(hn::MulSub(mass, y, gy), cube, sums[1]);
      sums[2] = hn::MulAdd(hn::MulSub(mass, z, gz), cube, sums[2]);
      if (!kPotential) continue;
      const Vector round = hn::NegMulAdd(all(s.half_trace / 3), u, all(centre.w));
      sums[3] = hn::MulAdd(hn::MulAdd(all(0.5), along, round), inverse, sums[3]);
    }
#pragma GCC unroll 4
    for (size_t k = 0; k < 4; ++k)
      hn::Store(sums[k] + hn::Load(kTag, &sums_[k][first]), kTag, &sums_[k][first]);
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

/// By the rule of verdict_on in tree.h. It goes down a level at a time and without branches, since whether a
/// node opens cannot be predicted.
template <class Real>
void walk_part(const Tree<Real>& tree, std::span<const Four<Real>> bodies, Real limit,
               Targets<Real>& targets) {
  thread_local std::vector<uint32_t> open;  // the first of each four nodes to test
  thread_local std::vector<uint32_t> next;
  thread_local std::vector<uint32_t> quadrupoles;
  thread_local std::vector<Four<Real>> points;
  const auto make_room = [](auto& list, size_t size) HWY_ATTR {
    if (list.size() < size) list.resize(2 * size);
    return list.data();
  };
  Four<Real> low = bodies[0];
  Four<Real> high = low;
  for (const Four<Real>& p : bodies) {
    low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z), 0};
    high = {std::max(high.x, p.x), std::max(high.y, p.y), std::max(high.z, p.z), 0};
  }
  const auto gap2 = [](Real at, Real from, Real to) HWY_ATTR {
    const Real gap = at - std::min(std::max(at, from), to);
    return gap * gap;
  };
  const auto* centres = tree.centres.template host_pointer<Four<Real>>();
  const auto* extents = tree.extents.template host_pointer<Extent<Real>>();
  const uint32_t first_node = tree.levels.starts[1];
  *make_room(open, 1) = tree.levels.starts[tree.levels.top];
  size_t opened = 1;
  size_t point_count = 0;
  size_t quadrupole_count = 0;
  for (unsigned level = tree.levels.top; level > 0; --level) {
    uint32_t* to_open = make_room(next, NBODY_FAN * opened);
    uint32_t* quadrupole_list = make_room(quadrupoles, quadrupole_count + NBODY_FAN * opened);
    Four<Real>* point_list = make_room(points, point_count + NBODY_FAN * opened);
    for (const uint32_t first : std::span(open.data(), std::exchange(opened, 0))) {
      for (uint32_t node = first; node < first + NBODY_FAN; ++node) {
        const Four<Real> centre = centres[node];
        const Extent<Real> extent = extents[node - first_node];
        const Real distance2 =
            gap2(centre.x, low.x, high.x) + gap2(centre.y, low.y, high.y) + gap2(centre.z, low.z, high.z);
        const Real allowed = distance2 * limit * distance2;
        const size_t opens = size_t{distance2 < extent.reach2} |
                             size_t{allowed * (distance2 * extent.sharpness) < extent.spread};
        const size_t is_no_point = opens | size_t{allowed < extent.spread};
        point_list[point_count] = centre;
        quadrupole_list[quadrupole_count] = node;
        to_open[opened] = extent.first_child;
        point_count += 1 - is_no_point;
        quadrupole_count += is_no_point - opens;
        opened += opens;
      }
    }
    open.swap(next);
  }
  Four<Real>* point_list = make_room(points, point_count + NBODY_FAN * opened);
  for (const uint32_t first : std::span(open.data(), opened)) {
    std::memcpy(point_list + point_count, centres + first, NBODY_FAN * sizeof *point_list);
    point_count += NBODY_FAN;
  }
  targets.add({point_list, point_count});
  targets.add(tree, {quadrupoles.data(), quadrupole_count});
}

template <class Real>
void walk_range(const Tree<Real>& tree, DeviceSpan forces, const NbodyRange& range, Real softening2) {
  const auto* order = tree.curve.order().template host_pointer<uint32_t>();
  const auto* parts = tree.parts.template host_pointer<Part<Real>>();
  tree.device.run_tasks(
      "nbody_walk_simd", divide_up(range.end - range.first, kWalkersInTask), [&](size_t task) HWY_ATTR {
        const size_t start = range.first + task * kWalkersInTask;
        const size_t end = std::min<size_t>(start + kWalkersInTask, range.end);
        for (size_t first = start; first < end; first += parts[first].size) {
          const std::span<const Four<Real>> bodies(tree.centres.template host_pointer<Four<Real>>() + first,
                                                   std::min<size_t>(parts[first].size, end - first));
          Targets<Real> targets(bodies, softening2, range.with_potential != 0);
          walk_part(tree, bodies, parts[first].limit, targets);
          for (size_t i = 0; i < bodies.size(); ++i)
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

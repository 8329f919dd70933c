// Chooses the passes of a transform on the processor, fills their table, and shares them among the threads.
#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <bit>
#include <memory>

#include "kernels/fourier/factors.hpp"
#include "kernels/fourier/fft_simd.hpp"
#include "kernels/fourier/passes.hpp"

namespace hatviz::fourier {
namespace {

/// A transform with no more rows, 256 KB of them, stays on one core from its first pass to its last.
constexpr unsigned kRowsOnOneCore = 4096;
constexpr unsigned kRowsInTask = 2048;

/// The memory of one transform.
struct SimdArrays {
  const float* table;
  const float* in;
  float* rows;
  float* out;
  const float* next_in;  ///< what this core will transform next
};

class SimdPlan {
 public:
  explicit SimdPlan(unsigned n) {
    while (n % width_ != 0) --width_;
    rows_ = n / width_;
    const SimdPasses code = simd_passes();
    passes_.push_back({code.first.at(width_), width_, rows_, rows_, 0});
    table_floats_ = rows_ * kRowFloats;
    unsigned gap = rows_;
    for (const unsigned radix : fewest_factors(rows_, kRowLanes)) {
      gap /= radix;
      const unsigned butterflies = rows_ / radix;
      const bool is_last = gap == 1;
      passes_.push_back({(is_last ? code.last : code.middle).at(radix), radix, butterflies,
                         is_last ? butterflies : gap, table_floats_});
      table_floats_ += is_last ? butterflies : size_t{2} * (radix - 1) * gap;
    }
  }

  unsigned rows() const { return rows_; }
  size_t pass_count() const { return passes_.size(); }
  size_t table_floats() const { return table_floats_; }

  /// As SimdShare::table describes it.
  void fill(std::span<float> table) const {
    std::array<float, 2> root{};
    for (size_t j = 0; j < rows_; ++j) {
      for (size_t lane = 0; lane < kRowLanes; ++lane) {
        put_root(root, 0, static_cast<double>(j * kLaneOrder[lane]), static_cast<double>(rows_) * width_);
        table[j * kRowFloats + lane] = root[0];
        table[j * kRowFloats + kRowLanes + lane] = root[1];
      }
    }
    const std::span<const Pass> middle = std::span(passes_).subspan(1, passes_.size() - 2);
    for (const Pass& pass : middle) {
      size_t index = 0;
      for (unsigned offset = 0; offset < pass.gap; ++offset) {
        for (unsigned r = 1; r < pass.radix; ++r)
          put_root(table.subspan(pass.table_start), index++, offset * r, pass.gap * pass.radix);
      }
    }
    for (unsigned i = 0; i < passes_.back().butterflies; ++i) {
      unsigned row = 0;
      unsigned digits = i;
      for (const Pass& pass : middle) {
        row += digits % pass.radix * pass.gap;
        digits /= pass.radix;
      }
      table[passes_.back().table_start + i] = std::bit_cast<float>(row);
    }
  }

  /// Part `part` of `parts` of pass k.
  void run(size_t k, size_t part, size_t parts, const SimdArrays& arrays) const {
    const Pass& pass = passes_[k];
    const auto bound = [&](size_t i) {
      return static_cast<unsigned>(parts == 1 ? pass.butterflies * i : pass.butterflies * i / parts);
    };
    const bool is_last = k + 1 == passes_.size();
    // While a transform is in the cache, memory would be idle. So it fetches the output, then the next input.
    const float* wanted = nullptr;
    if (parts == 1 && k < 2) wanted = k == 0 ? arrays.out : arrays.next_in;
    const SimdShare share{.first = bound(part),
                          .end = bound(part + 1),
                          .gap = pass.gap,
                          .width = width_,
                          .table = arrays.table + pass.table_start,
                          .in = k == 0 ? arrays.in : arrays.rows,
                          .out = is_last ? arrays.out : arrays.rows,
                          .wanted = wanted};
    if (is_last && width_ < kRowLanes) return run_narrow(pass, share);
    pass.code(share);
  }

 private:
  struct Pass {
    SimdPass code;
    unsigned radix;
    unsigned butterflies;
    unsigned gap;
    size_t table_start;
  };

  /// A last pass stores eight points where only the width belong. So the share's final butterflies, whose
  /// excess would land on results that are not its own, go through a buffer.
  void run_narrow(const Pass& pass, SimdShare share) const {
    const unsigned end = share.end;
    share.end -= std::min(end - share.first, static_cast<unsigned>(kRowLanes - 1) / width_);
    pass.code(share);
    for (size_t i = share.end; i < end; ++i) {
      std::array<float, kRowLanes * kRowFloats> results;
      pass.code({0, 1, 1, kRowLanes, share.table + i, share.in, results.data(), nullptr});
      for (size_t r = 0; r < pass.radix; ++r)
        std::copy_n(&results[r * kRowFloats], 2 * width_, share.out + 2 * (i + r * pass.gap) * width_);
    }
  }

  unsigned width_ = kRowLanes;
  unsigned rows_;
  size_t table_floats_;
  std::vector<Pass> passes_;
};

}  // namespace

AddTransforms plan_simd_passes(compute::Schedule& schedule, Shape largest) {
  const auto plan = std::make_shared<const SimdPlan>(largest.n);
  const size_t floats = size_t{2} * largest.n;
  const size_t row_floats = plan->rows() * kRowFloats;
  const bool fits_one_core = plan->rows() <= kRowsOnOneCore;
  const DeviceSpan& table =
      schedule.table(plan->table_floats(), [plan](std::span<float> values) { plan->fill(values); });
  const DeviceSpan& spare =
      schedule.scratch(fits_one_core ? 0 : largest.batch * row_floats * sizeof(float), "the passes");

  return [=, &schedule, &table, &spare](unsigned batch, const DeviceSpan& in, const DeviceSpan& out) {
    const auto points = static_cast<int64_t>(batch * floats / 2);
    const double pass_cost = 0.25 * static_cast<double>(batch * row_floats);
    if (fits_one_core) {
      const size_t together = divide_up(kRowsInTask, plan->rows());
      const auto whole_transforms = [=, &table, &in, &out](size_t task) {
        thread_local const auto rows = hwy::AllocateAligned<float>(kRowsOnOneCore * kRowFloats);
        const size_t end = std::min<size_t>((task + 1) * together, batch);
        for (size_t i = task * together; i < end; ++i) {
          const float* source = in.host_pointer<float>() + i * floats;
          const SimdArrays arrays{table.host_pointer<float>(), source, rows.get(),
                                  out.host_pointer<float>() + i * floats,
                                  i + 1 < end ? source + floats : nullptr};
          for (size_t k = 0; k < plan->pass_count(); ++k) plan->run(k, 0, 1, arrays);
        }
      };
      schedule.add_tasks("fft_simd", divide_up<size_t>(batch, together),
                         static_cast<double>(plan->pass_count()) * pass_cost, whole_transforms,
                         runs_of(static_cast<int64_t>(together * floats / 2), 0, points, points));
      return;
    }
    const size_t parts = plan->rows() / kRowsInTask;
    for (size_t k = 0; k < plan->pass_count(); ++k) {
      schedule.add_tasks(
          "fft_simd_pass", batch * parts, pass_cost,
          [=, &table, &spare, &in, &out](size_t task) {
            const size_t i = task / parts;
            plan->run(k, task % parts, parts,
                      {table.host_pointer<float>(), in.host_pointer<float>() + i * floats,
                       spare.host_pointer<float>() + i * row_floats, out.host_pointer<float>() + i * floats,
                       nullptr});
          },
          runs_of(static_cast<int64_t>(floats / 2 / parts), 0, points, points));
    }
  };
}

}  // namespace hatviz::fourier

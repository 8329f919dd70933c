// C = A · B on the CPU, in the manner of Goto and van de Geijn: both operands are copied into the order in
// which the microkernel reads them, in pieces that each fit one level of cache.
#include "kernels/matmul/matmul.hpp"
#include "kernels/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/matmul/packed_simd.cpp"
// clang-format off: the first includes this file again for each instruction set
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "kernels/compute/tile-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace hatviz::matmul::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
namespace tiles = compute::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr size_t kLanes = hn::MaxLanes(kFloats);
constexpr size_t kRows = 6;
constexpr size_t kVectors = kLanes == 16 ? 4 : 2;  ///< the tile then takes 3/4 of the registers
constexpr size_t kColumns = kVectors * kLanes;
constexpr size_t kDepth = 256;
constexpr size_t kMostRows = 144;
constexpr size_t kPackedRows = 16;

/// B becomes slabs of kDepth rows, and each slab panels of kColumns columns.
size_t panel_offset(Shape shape, size_t k, size_t column) {
  return k * divide_up<size_t>(shape.n, kColumns) * kColumns + column * std::min(kDepth, shape.k - k);
}

void pack_b(Shape shape, const float* b, float* packed, size_t first_row) {
  const size_t slab = first_row / kDepth * kDepth;
  for (size_t column = 0; column < shape.n; column += kColumns) {
    for (size_t row = first_row; row < std::min<size_t>(first_row + kPackedRows, shape.k); ++row) {
      const float* from = b + row * shape.n + column;
      float* to = packed + panel_offset(shape, slab, column) + (row - slab) * kColumns;
      if (column + kColumns <= shape.n) {
        for (size_t j = 0; j < kColumns; j += kLanes)
          hn::Store(hn::LoadU(kFloats, from + j), kFloats, to + j);
      } else {
        std::fill(std::copy_n(from, shape.n - column, to), to + kColumns, 0.0F);
      }
    }
  }
}

/// Adds one tile's products to C, or with `is_first` stores them.
HWY_NOINLINE void microkernel(const float* a, const float* panel, size_t depth, const float& wanted_next,
                              float* c, size_t pitch, bool is_first) {
  constexpr size_t kLine = 16;
  for (size_t r = 0; r < kRows; ++r) {
    for (size_t j = 0; j < kColumns; j += kLine) __builtin_prefetch(c + r * pitch + j, 1);
  }
  const auto store = [&](size_t r, size_t v, auto sum) HWY_ATTR {
    float* to = c + r * pitch + v * kLanes;
    hn::StoreU(is_first ? sum : sum + hn::LoadU(kFloats, to), kFloats, to);
  };
  tiles::multiply_tile<kRows, kVectors>({a, kDepth + 16, 1}, panel, depth, store, &wanted_next);
}

// One task's block of C. For each slab of the depth, its rows of A are packed into the second cache. Then one
// panel of B at a time stays near while all those rows pass it, and the tile of C that they make stays in
// registers for the whole slab. Meanwhile each tile fetches a part of the next panel, which saves a tenth.
void multiply_block(Shape shape, const float* a, const float* packed_b, float* c, Size tile, size_t task) {
  const size_t across = divide_up<size_t>(shape.n, tile.width);
  const size_t top = task / across * tile.height;
  const size_t left = task % across * tile.width;
  const size_t rows = std::min<size_t>(tile.height, shape.m - top);
  HWY_ALIGN float packed_a[kMostRows][kDepth + 16];  // the spare line keeps the rows in different sets
  for (size_t k = 0; k < shape.k; k += kDepth) {
    const size_t depth = std::min(kDepth, shape.k - k);
    for (size_t row = 0; row < rows; ++row) std::copy_n(a + (top + row) * shape.k + k, depth, packed_a[row]);
    for (size_t row = rows; row % kRows != 0; ++row) std::fill_n(packed_a[row], depth, 0.0F);

    for (size_t column = left; column < std::min<size_t>(left + tile.width, shape.n); column += kColumns) {
      const float* panel = packed_b + panel_offset(shape, k, column);
      const size_t columns = std::min(kColumns, shape.n - column);
      const float* next_panel = column + kColumns < shape.n ? panel + depth * kColumns : panel;
      for (size_t row = 0; row < rows; row += kRows) {
        const float& wanted_next = next_panel[row / kRows * tiles::kFetchedPerStep % kColumns * depth];
        float* corner = c + (top + row) * shape.n + column;
        if (row + kRows <= rows && columns == kColumns) {
          microkernel(packed_a[row], panel, depth, wanted_next, corner, shape.n, k == 0);
          continue;
        }
        float edge[kRows * kColumns];
        microkernel(packed_a[row], panel, depth, wanted_next, edge, kColumns, true);
        for (size_t r = 0; r < std::min(kRows, rows - row); ++r) {
          for (size_t j = 0; j < columns; ++j)
            corner[r * shape.n + j] = edge[r * kColumns + j] + (k == 0 ? 0 : corner[r * shape.n + j]);
        }
      }
    }
  }
}

/// As tall as the cache allows, and a number of them that the threads share evenly.
Size choose_tile(Shape shape, int threads) {
  constexpr size_t kMostColumns = 2048;
  const size_t wanted = 4 * static_cast<size_t>(threads);
  const size_t down =
      shape.m <= kMostRows ? 1 : divide_up(divide_up<size_t>(shape.m, kMostRows), size_t{2}) * 2;
  const size_t across = std::max(divide_up(wanted, down), divide_up<size_t>(shape.n, kMostColumns));
  return {static_cast<int>(divide_up(divide_up<size_t>(shape.n, across), kColumns) * kColumns),
          static_cast<int>(divide_up(divide_up<size_t>(shape.m, down), kRows) * kRows)};
}

void add_packed(compute::Schedule& schedule, Shape shape, const DeviceSpan& a, const DeviceSpan& b,
                const DeviceSpan& c) {
  const size_t packed_floats = divide_up<size_t>(shape.n, kColumns) * kColumns * shape.k;
  const DeviceSpan& packed = schedule.scratch(packed_floats * sizeof(float), "the packed copy of B");
  schedule.add_tasks("matmul_pack", divide_up<size_t>(shape.k, kPackedRows),
                     static_cast<double>(packed_floats), [&, shape](size_t task) {
                       pack_b(shape, b.host_pointer<float>(), packed.host_pointer<float>(),
                              task * kPackedRows);
                     });
  const Size tile = choose_tile(shape, schedule.device().info().units);
  schedule.add_tasks("matmul_simd",
                     divide_up<size_t>(shape.m, tile.height) * divide_up<size_t>(shape.n, tile.width),
                     shape.fmas() / (3 * kLanes),
                     [&, shape, tile](size_t task) {
                       multiply_block(shape, a.host_pointer<float>(), packed.host_pointer<float>(),
                                      c.host_pointer<float>(), tile, task);
                     },
                     {[tile, across = divide_up<int64_t>(shape.n, tile.width)](Dim3 task, Patches& patches) {
                       add_run(patches, task.x, 1, across, tile);
                     }});
}

}  // namespace hatviz::matmul::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hatviz::matmul {

HWY_EXPORT(add_packed);
HWY_EXPORT(choose_tile);

void multiply_packed(compute::Schedule& schedule, Shape shape, const DeviceSpan& a, const DeviceSpan& b,
                     const DeviceSpan& c) {
  HWY_DYNAMIC_DISPATCH(add_packed)(schedule, shape, a, b, c);
}

Size packed_tile(Shape shape, int threads) {
  return HWY_DYNAMIC_DISPATCH(choose_tile)(shape, threads);
}

}  // namespace hatviz::matmul
#endif

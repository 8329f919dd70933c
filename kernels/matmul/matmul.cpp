#include "kernels/matmul/matmul.hpp"

#include "kernels/compute/split.hpp"
#include "kernels/matmul/layout.h"
#include "modules/matmul/all.hpp"

namespace hatviz::matmul {
namespace {

using compute::Schedule;

// Adding the parts of a split sum takes a launch, and a trip through memory. So no part is shorter than this,
// which a block should take about as long to add up.
constexpr unsigned kShortestFloatRun = 128;
constexpr unsigned kShortestTensorRun = 512;
constexpr unsigned kNeverSplit = ~0U;
// A running float sum's error grows as the root of its terms. This many keep it near 4e-6 of the result.
constexpr unsigned kLongestFloatRun = 4096;
constexpr unsigned kMostPasses = 1024;  // so beyond four million terms the runs grow

struct Plan {
  std::function<Layout(const Schedule&, Shape)> layout;
  /// Host code adds its own tasks. Null for a kernel in a module.
  void (*add_tasks)(Schedule&, Shape, const DeviceSpan& a, const DeviceSpan& b,
                    const DeviceSpan& c) = nullptr;
};

/// A block for each tile of C, and for each part of the sums if that leaves multiprocessors idle.
Layout tiled_layout(const Schedule& schedule, Shape shape, Layout one, unsigned shortest_run) {
  Dim3& grid = one.geometry.grid;
  grid = {divide_up<unsigned>(shape.n, one.tile.width), divide_up<unsigned>(shape.m, one.tile.height)};
  const uint64_t most_parts = std::min<uint64_t>(schedule.units() / grid.volume(), shape.k / shortest_run);
  grid.z = compute::split_sum(shape.k, most_parts).parts;
  return one;
}

Plan tiles(Size tile, Dim3 block, unsigned shortest_run) {
  return {[=](const Schedule& schedule, Shape shape) {
    return tiled_layout(schedule, shape, {tile, {{}, block}}, shortest_run);
  }};
}

Plan thread_for_each_element() {
  return tiles({16, 16}, {16, 16}, kNeverSplit);
}

/// Whichever leaves the busiest multiprocessor less to do. A narrow tile has half of a wide one's sums or
/// fewer, but loads more for each, so its terms are reckoned to cost three fifths as much.
Plan wide_or_narrow(const Layout& wide, const Layout& narrow, unsigned shortest_run) {
  return {[=](const Schedule& schedule, Shape shape) {
    const auto cost = [&](const Layout& layout, uint64_t fifths) {
      const Dim3 grid = layout.geometry.grid;
      const uint64_t blocks = divide_up<uint64_t>(grid.volume(), schedule.units());
      return fifths * blocks * divide_up(shape.k, grid.z) + (grid.z > 1 ? 5 * shortest_run : 0);
    };
    const Layout few = tiled_layout(schedule, shape, wide, shortest_run);
    const Layout many = tiled_layout(schedule, shape, narrow, shortest_run);
    return cost(many, 3) < cost(few, 5) ? many : few;
  }};
}

Plan warp_tiles() {
  return wide_or_narrow({{128, 128}, {{}, {32, 4}}},
                        {{64, 128}, {{}, {32, 4}}, modules::matmul_warp_tiled_narrow}, kShortestFloatRun);
}

Plan wmma_tiles() {
  return wide_or_narrow({{128, 128}, {{}, {16, 16}}},
                        {{64, 128}, {{}, {16, 8}}, modules::matmul_tensor_narrow}, kShortestTensorRun);
}

Plan warpgroup_tiles() {
  return wide_or_narrow(
      {{256, 128}, {{}, {128, 2}, MATMUL_STAGES * MATMUL_STAGE_BYTES(256)}},
      {{64, 128}, {{}, {128, 2}, MATMUL_STAGES * MATMUL_STAGE_BYTES(64)}, modules::matmul_warpgroup_narrow},
      kShortestTensorRun);
}

Layout thread_for_each_row(const Schedule& /*schedule*/, Shape shape) {
  constexpr unsigned kRowsInBlock = 32;
  return {{static_cast<int>(shape.n), kRowsInBlock}, compute::line_of(shape.m, kRowsInBlock)};
}

constexpr Knob kColumns{"COLUMNS", 4, 1, 32};
constexpr Knob kRows{"ROWS", 4, 1, 16};
constexpr Knob kThreadsX{"THREADS_X", 16, 1, 32};
constexpr Knob kThreadsY{"THREADS_Y", 16, 2, 32};
constexpr std::array kKnobs{
    kColumns, kRows, kThreadsX, kThreadsY, Knob{"DEPTH", 16, 8, 64}, Knob{"UNROLL", 4, 1, 8}};

Layout tiles_from_knobs(const Schedule& schedule, Shape shape) {
  const Dim3 block{schedule.knob(kThreadsX), schedule.knob(kThreadsY)};
  const Size tile{static_cast<int>(block.x * schedule.knob(kColumns)),
                  static_cast<int>(block.y * schedule.knob(kRows))};
  return tiled_layout(schedule, shape, {tile, {{}, block}}, kShortestFloatRun);
}

Layout task_for_each_row(const Schedule& /*schedule*/, Shape shape) {
  return {{static_cast<int>(shape.n), 1}};
}

Layout task_for_each_panel(const Schedule& schedule, Shape shape) {
  return {packed_tile(shape, schedule.device().info().units)};
}

// What a term costs, in the time of the device's multiply-adds. It only sizes the launches.
constexpr double kCostFromMemory = 10;
constexpr double kCostFromSharedMemory = 4;

// The three loops of the definition. The innermost walks down a column of B, a cache line for each term.
// It starts again from 0 every few thousand terms, for accuracy.
void multiply_row(Shape shape, const float* a, const float* b, float* c, size_t row) {
  for (size_t column = 0; column < shape.n; ++column) {
    float total = 0;
    for (size_t start = 0; start < shape.k; start += kLongestFloatRun) {
      const size_t end = std::min<size_t>(shape.k, start + kLongestFloatRun);
      float sum = 0;
      for (size_t i = start; i < end; ++i) sum += a[row * shape.k + i] * b[i * shape.n + column];
      total += sum;
    }
    c[row * shape.n + column] = total;
  }
}

void multiply_rows(Schedule& schedule, Shape shape, const DeviceSpan& a, const DeviceSpan& b,
                   const DeviceSpan& c) {
  schedule.add_tasks(
      "matmul_threads", shape.m, kCostFromMemory * shape.fmas(),
      [&, shape](size_t row) {
        multiply_row(shape, a.host_pointer<float>(), b.host_pointer<float>(), c.host_pointer<float>(), row);
      },
      runs_of(shape.n, 0, int64_t{shape.m} * shape.n, shape.n));
}

}  // namespace

std::span<const KernelVariant> variants() {
  using Needs = KernelVariant::Needs;
  using Grade = KernelVariant::Grade;
  // clang-format off
  static const std::vector<KernelVariant> table{
      {"MT", "the textbook loops, with the rows shared among the host's threads",
       Needs::host, {"matmul/matmul.cpp", "multiply_row"}, Plan{task_for_each_row, multiply_rows}},
      {"1D", "one thread for each row",
       Needs::nothing, {modules::matmul_plain, "matmul_1d"}, Plan{thread_for_each_row}},
      {"1DFC", "the same, with the inner product in a function",
       Needs::nothing, {modules::matmul_plain, "matmul_1d_call"}, Plan{thread_for_each_row}},
      {"2D", "one thread for each element",
       Needs::nothing, {modules::matmul_plain, "matmul_2d"}, thread_for_each_element()},
      {"2DLI", "rows and columns interchanged, so that loads coalesce",
       Needs::nothing, {modules::matmul_plain, "matmul_2d_coalesced"}, thread_for_each_element()},
      {"2DLIF16", "the same, from FP16",
       Needs::nothing, {modules::matmul_plain, "matmul_2d_half"}, thread_for_each_element(), Grade::half},
      {"2DTILING", "16x16 tiles in shared memory",
       Needs::barriers, {modules::matmul_tiled, "matmul_tiling"}, tiles({16, 16}, {16, 16}, kShortestFloatRun)},
      {"2DREGISTERTILING", "4x4 results for each thread, in registers",
       Needs::barriers, {modules::matmul_tiled, "matmul_registers"}, tiles({64, 64}, {16, 16}, kShortestFloatRun)},
      {"2DREGISTERTILING_FP16", "the same, from FP16",
       Needs::barriers, {modules::matmul_tiled, "matmul_registers_half"}, tiles({64, 64}, {16, 16}, kShortestFloatRun), Grade::half},
      {"2DREGISTERTILING_V", "8x8 results for each thread, and vector loads",
       Needs::barriers, {modules::matmul_vectors, "matmul_vectors"}, tiles({128, 128}, {16, 16}, kShortestFloatRun)},
      {"TUNABLE", "register tiling with the sizes that 'hatviz tune' finds",
       Needs::barriers, {modules::matmul_tunable, "matmul_tunable"}, Plan{tiles_from_knobs}, Grade::full, kKnobs},
      {"WARPTILING", "8x16 results for each thread, a compact tile for each warp, and double buffering",
       Needs::barriers, {modules::matmul_warp_tiled, "matmul_warps"}, warp_tiles()},
      {"TENSOR", "tensor cores through WMMA, from FP16",
       Needs::tensor_cores, {modules::matmul_tensor, "matmul_tensor"}, wmma_tiles(), Grade::half},
      {"WARPGROUP", "Hopper's tensor cores, which read shared memory while copies fill it",
       Needs::warpgroups, {modules::matmul_warpgroup, "matmul_warpgroup"}, warpgroup_tiles(), Grade::half},
      {"SIMD", "packed panels and a microkernel that fills the vector registers",
       Needs::host, {"matmul/packed_simd.cpp", "multiply_block"}, Plan{task_for_each_panel, multiply_packed}},
      {"BROKEN", "wrong on purpose: it leaves a term out",
       Needs::nothing, {modules::matmul_plain, "matmul_broken"}, thread_for_each_element(), Grade::wrong},
  };
  // clang-format on
  return table;
}

Layout layout_of(const Schedule& schedule, const KernelVariant& variant, Shape shape) {
  return variant.plan_as<Plan>().layout(schedule, shape);
}

void multiply(Schedule& schedule, const KernelVariant& variant, Shape shape, const DeviceSpan& a,
              const DeviceSpan& b, const DeviceSpan& c) {
  const auto& plan = variant.plan_as<Plan>();
  if (plan.add_tasks != nullptr) return plan.add_tasks(schedule, shape, a, b, c);
  const Layout layout = plan.layout(schedule, shape);
  const Kernel kernel(layout.module != nullptr ? layout.module() : variant.code.module(),
                      variant.code.function);
  const unsigned parts = layout.geometry.grid.z;
  const unsigned elements = shape.m * shape.n;
  const DeviceSpan& sums =
      parts > 1 ? schedule.scratch(sizeof(float) * parts * elements, "the parts of C") : c;
  MatmulShape sizes{shape.m,
                    shape.n,
                    shape.k,
                    divide_up(shape.n, 256U) * 256,
                    divide_up(shape.k, 64U) * 64,
                    0,
                    compute::split_sum(shape.k, parts).run};
  const double cost = shape.fmas() * (variant.needs == KernelVariant::Needs::barriers ? kCostFromSharedMemory
                                                                                      : kCostFromMemory);
  const bool has_rows = layout.geometry.grid.y == 1 && static_cast<unsigned>(layout.tile.width) == shape.n;
  const Coverage coverage = has_rows ? runs_of(static_cast<int64_t>(layout.tile.area()), 0, elements, shape.n)
                                     : tiles_of(layout.tile);

  if (variant.grade == KernelVariant::Grade::half) {
    schedule.add(
        {kernel, layout.geometry, cost, coverage}, sums,
        schedule.narrowed(a, 1, {shape.k, shape.m}, {sizes.padded_k, divide_up(shape.m, 128U) * 128}),
        schedule.narrowed(b, 1, {shape.n, shape.k}, {sizes.padded_n, sizes.padded_k}), sizes);
  } else {
    // A launch for each pass. See terms.h.
    const compute::Split passes =
        compute::split_sum(sizes.run, std::min(divide_up(sizes.run, kLongestFloatRun), kMostPasses));
    for (sizes.run = passes.run; sizes.earlier < shape.k; sizes.earlier += parts * sizes.run)
      schedule.add({kernel, layout.geometry, cost / passes.parts, coverage}, sums, a, b, sizes);
  }
  if (parts == 1) return;
  schedule.add({{modules::matmul_parts(), "matmul_add_parts"},
                compute::line_of(elements),
                kCostFromMemory * parts * elements},
               c, sums, elements, parts);
}

}  // namespace hatviz::matmul

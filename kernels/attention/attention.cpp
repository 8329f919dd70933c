#include "kernels/attention/attention.hpp"

#include <cmath>
#include <numbers>
#include <stdexcept>

#include "kernels/attention/layout.h"
#include "kernels/compute/split.hpp"
#include "modules/attention/all.hpp"

namespace hatviz::attention {
namespace {

using compute::Schedule;

/// One build of a tiled kernel.
struct Tile {
  const Module& (*module)();
  unsigned queries;  ///< of a block
  unsigned columns;  ///< of O, for a block
  Dim3 block;
  unsigned shared_bytes = 0;

  /// Before the keys are split.
  Dim3 grid(Shape shape) const {
    return {divide_up(shape.d, columns), divide_up(shape.n, queries) * shape.heads};
  }
};

struct Plan {
  void (*add)(Schedule&, const KernelVariant&, Shape, Operands);
  Tile (*tile)(const Schedule&, Shape) = nullptr;  ///< for add_tiles()
};

AttentionShape for_kernels(Shape shape, compute::Split split = {1, 0}) {
  const unsigned output_pitch = split.parts > 1 ? divide_up(shape.d, 4U) * 4 : shape.d;
  return {shape.heads, shape.n, shape.d, shape.is_causal ? 1U : 0U, split.run, output_pitch, shape.scale()};
}

/// Into enough parts for one block on each multiprocessor, or for two, whichever should end sooner. A block
/// that is alone is reckoned to stall for a third as long again, which a second would fill.
compute::Split split_keys(const Schedule& schedule, const Tile& tile, Shape shape) {
  // Under a causal mask, half of the blocks find that they have no keys.
  const uint64_t places = uint64_t{schedule.units()} * (shape.is_causal ? 2 : 1);
  const uint64_t tiles = tile.grid(shape).volume();
  const auto cost = [&](compute::Split split) {
    return (3 * divide_up(tiles * split.parts, places) + 1) * split.run;
  };
  const auto into = [&](uint64_t blocks) {
    return compute::split_sum(shape.n, std::min<uint64_t>(blocks / tiles, ATTENTION_MOST_PARTS));
  };
  const compute::Split one = into(places);
  const compute::Split two = into(2 * places);
  return cost(two) < cost(one) ? two : one;
}

/// The short tile takes any head. A processor gets only that, since PoCL takes seconds to compile each build.
Tile float_tile(const Schedule& schedule, Shape shape) {
  const Tile tall = shape.d <= 64 ? Tile{modules::attention_tiled_64, 64, 64, {16, 8}}
                                  : Tile{modules::attention_tiled_128, 64, 128, {16, 8}};
  const uint64_t most_blocks =
      tall.grid(shape).volume() * compute::split_sum(shape.n, ATTENTION_MOST_PARTS).parts;
  if (schedule.device().info().has_warps() && shape.d <= tall.columns && most_blocks >= schedule.units())
    return tall;
  return {modules::attention_tiled_256, 32, 256, {16, 8}};
}

Tile wmma_tile(const Schedule& /*schedule*/, Shape /*shape*/) {
  return {modules::attention_tensor, 64, 64, {32, 4}};
}

Tile mma_tile(const Schedule& /*schedule*/, Shape shape) {
  if (shape.d <= 64) return {modules::attention_mma_64, 64, 64, {32, 4}};
  if (shape.d <= 128) return {modules::attention_mma_128, 64, 128, {32, 4}};
  return {modules::attention_mma_256, 64, 256, {32, 4}};
}

Tile warpgroup_tile(const Schedule& /*schedule*/, Shape shape) {
  if (shape.d <= 64)
    return {modules::attention_warpgroup, 128, 64, {128, 2}, ATTENTION_STAGES * ATTENTION_STAGE_BYTES(64)};
  return {
      modules::attention_warpgroup_wide, 128, 128, {128, 2}, ATTENTION_STAGES * ATTENTION_STAGE_BYTES(128)};
}

void add_three_passes(Schedule& schedule, const KernelVariant& variant, Shape shape, Operands operands) {
  const Module& module = variant.code.module();
  const DeviceSpan& scores = schedule.scratch(size_t{shape.n} * shape.n * sizeof(float), "the N x N scores");
  const double pairs = static_cast<double>(shape.n) * shape.n;
  const unsigned tiles = divide_up(shape.n, 16U);
  for (unsigned head = 0; head < shape.heads; ++head) {
    const Coverage coverage{
        [top = int64_t{head} * shape.n, shape](Dim3 block, Patches& patches) {
          patches.push_back({16 * block.x, top + 16 * block.y, 16, std::min(16U, shape.n - 16 * block.y)});
        },
        [shape](Dim3 /*block*/, int64_t key, int64_t row) {
          return static_cast<unsigned>(row % shape.n % 16 * 16 + key % 16);
        }};
    schedule.add({variant.code.kernel(), {{tiles, tiles}, {16, 16}}, 2 * pairs * shape.d, coverage}, scores,
                 operands.q, operands.k, for_kernels(shape), head);
    schedule.add({{module, "attention_softmax"}, compute::line_of(shape.n, 32), 20 * pairs}, scores, shape.n);
    schedule.add(
        {{module, "attention_mix"}, {{divide_up(shape.d, 16U), tiles}, {16, 16}}, 3 * pairs * shape.d},
        operands.o, scores, operands.v, for_kernels(shape), head);
  }
}

/// A block for each tile of O and each part of the keys. See share.h.
void add_tiles(Schedule& schedule, const KernelVariant& variant, Shape shape, Operands operands) {
  const Tile tile = variant.plan_as<Plan>().tile(schedule, shape);
  const Geometry geometry = geometry_of(schedule, variant, shape);
  const AttentionShape sizes = for_kernels(shape, split_keys(schedule, tile, shape));
  const unsigned parts = geometry.grid.z;
  const auto operand = [&](const DeviceSpan& matrices) -> const DeviceSpan& {
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the operands outlive the schedule
    if (variant.grade != KernelVariant::Grade::half) return matrices;
    return schedule.narrowed(
        matrices, shape.heads, {shape.d, shape.n},
        {geometry.grid.x * tile.columns, divide_up(shape.n, tile.queries) * tile.queries});
  };
  // Keys across, and the queries of all the heads down.
  const auto keys_and_queries = [shape, queries = tile.queries, run = sizes.run](Dim3 block,
                                                                                 Patches& patches) {
    const unsigned tiles = divide_up(shape.n, queries);
    const unsigned top = (tiles - 1 - block.y % tiles) * queries;
    patches.push_back({int64_t{block.z} * run, int64_t{block.y / tiles} * shape.n + top, run,
                       std::min(queries, shape.n - top)});
  };
  const auto add = [&](const DeviceSpan& o, const DeviceSpan& softmaxes) {
    schedule.add({{tile.module(), variant.code.function},
                  geometry,
                  3 * shape.fmas() * geometry.grid.x,
                  {keys_and_queries}},
                 o, softmaxes, operand(operands.q), operand(operands.k), operand(operands.v), sizes);
  };
  if (parts == 1) return add(operands.o, operands.o);  // it records no softmaxes

  const unsigned rows = shape.heads * shape.n;
  const size_t floats = size_t{parts} * rows * sizes.output_pitch;
  const DeviceSpan& outputs = schedule.scratch(floats * sizeof(float), "the parts of O");
  const DeviceSpan& softmaxes = schedule.scratch(2 * sizeof(float) * parts * rows, "the parts' softmaxes");
  add(outputs, softmaxes);
  const Geometry threads{{divide_up(shape.d, 64U), divide_up(rows, 8U)}, {16, 8}};
  schedule.add(
      {{modules::attention_combine(), "attention_combine"}, threads, 20.0 * static_cast<double>(floats)},
      operands.o, outputs, softmaxes, sizes, parts);
}

void add_host_tasks(Schedule& schedule, const KernelVariant& /*variant*/, Shape shape, Operands operands) {
  attend_simd(schedule, shape, operands);
}

}  // namespace

std::span<const KernelVariant> variants() {
  using Needs = KernelVariant::Needs;
  using Grade = KernelVariant::Grade;
  // clang-format off
  static const std::vector<KernelVariant> table{
      {"naive", "scores, softmax and product in turn, with N x N memory",
       Needs::nothing, {modules::attention_naive, "attention_scores"}, Plan{add_three_passes}},
      {"tiled", "online softmax over tiles in shared memory, with no N x N memory",
       Needs::barriers, {modules::attention_tiled_64, "attention_tiled"}, Plan{add_tiles, float_tile}},
      {"tensor", "the same on tensor cores, from FP16",
       Needs::tensor_cores, {modules::attention_tensor, "attention_tensor"}, Plan{add_tiles, wmma_tile}, Grade::half},
      {"mma", "FlashAttention-2: the scores in registers, and the whole head in a block",
       Needs::tensor_cores, {modules::attention_mma_64, "attention_mma"}, Plan{add_tiles, mma_tile}, Grade::half},
      {"warpgroup", "Hopper's tensor cores, which read K and V from shared memory",
       Needs::warpgroups, {modules::attention_warpgroup, "attention_warpgroup"}, Plan{add_tiles, warpgroup_tile}, Grade::half},
      {"simd", "online softmax in the cache, with a query in each vector lane",
       Needs::host, {"attention/attention_simd.cpp", "attend_queries"}, Plan{add_host_tasks}},
  };
  // clang-format on
  return table;
}

float Shape::scale() const {
  return static_cast<float>(std::numbers::log2e / std::sqrt(d));
}

void attend(Schedule& schedule, const KernelVariant& variant, Shape shape, Operands operands) {
  variant.plan_as<Plan>().add(schedule, variant, shape, operands);
}

Geometry geometry_of(const Schedule& schedule, const KernelVariant& variant, Shape shape) {
  const auto& plan = variant.plan_as<Plan>();
  if (plan.tile == nullptr) throw std::logic_error("this attention kernel has no tiles");
  const Tile tile = plan.tile(schedule, shape);
  const Dim3 grid = tile.grid(shape);
  return {{grid.x, grid.y, split_keys(schedule, tile, shape).parts}, tile.block, tile.shared_bytes};
}

void softmax_rows(Device& device, const DeviceSpan& scores, unsigned n) {
  if (device.info().is_host) {
    device.run_tasks("attention_row_softmax", n,
                     [&](size_t row) { softmax_row_simd(scores.host_pointer<float>() + row * n, n); });
  } else {
    device.launch(Kernel(modules::attention_row_softmax(), "attention_row_softmax"), {{n}, {256}}, scores, n);
  }
}

int draw_map(Device& device, Shape shape, unsigned head, Operands operands, Buffer<float>& cells) {
  const unsigned side = std::min(shape.n, 640U);
  cells.reserve(device, size_t{side} * side, "the attention map");
  const Module& module = modules::attention_naive();
  device.launch(Kernel(module, "attention_map"), compute::line_of(size_t{side} * side), cells, operands.q,
                operands.k, for_kernels(shape), head, side);
  device.launch(Kernel(module, "attention_map_rows"), compute::line_of(side, 32), cells, side);
  return static_cast<int>(side);
}

}  // namespace hatviz::attention

#include "kernels/attention/attention.hpp"

#include <cmath>
#include <numbers>

#include "kernels/attention/layout.h"
#include "modules/attention_naive.hpp"
#include "modules/attention_tensor.hpp"
#include "modules/attention_tiled.hpp"
#include "modules/attention_warpgroup.hpp"

namespace hatviz::attention {
namespace {

using Needs = KernelVariant::Needs;

// clang-format off
constexpr std::array kVariants{
    KernelVariant{"naive", "scores, softmax and product in turn, with N x N memory", Needs::nothing, "attention/naive.cu", "attention_scores"},
    KernelVariant{"tiled", "online softmax over tiles in shared memory, with no N x N memory", Needs::barriers, "attention/tiled.cu", "attention_tiled"},
    KernelVariant{"tensor", "the same on tensor cores, from FP16", Needs::tensor_cores, "attention/tensor.cu", "attention_tensor", KernelVariant::Grade::half},
    KernelVariant{"warpgroup", "Hopper's tensor cores, with the scores in registers", Needs::warpgroups, "attention/warpgroup.cu", "attention_warpgroup", KernelVariant::Grade::half},
    KernelVariant{"simd", "online softmax in the cache, with a query in each vector lane", Needs::host, "attention/attention_simd.cpp", "attend_queries"},
};
// clang-format on

AttentionShape for_kernels(Shape shape) {
  return {shape.n, shape.d, shape.is_causal ? 1U : 0U, shape.scale()};
}

void attend_naively(compute::Schedule& schedule, Shape shape, Operands operands) {
  const Module& module = modules::attention_naive();
  const DeviceSpan& scores = schedule.scratch(size_t{shape.n} * shape.n * sizeof(float), "the N x N scores");
  const double pairs = static_cast<double>(shape.n) * shape.n;
  const unsigned tiles = divide_up(shape.n, 16U);
  for (unsigned head = 0; head < shape.heads; ++head) {
    schedule.add({module, "attention_scores", {{tiles, tiles}, {16, 16}}, 2 * pairs * shape.d}, scores,
                 operands.q, operands.k, for_kernels(shape), head);
    schedule.add({module, "attention_softmax", compute::line_of(shape.n, 32), 20 * pairs}, scores, shape.n);
    schedule.add({module, "attention_mix", {{divide_up(shape.d, 16U), tiles}, {16, 16}}, 3 * pairs * shape.d},
                 operands.o, scores, operands.v, for_kernels(shape), head);
  }
}

}  // namespace

std::span<const KernelVariant> variants() {
  return kVariants;
}

float Shape::scale() const {
  return static_cast<float>(std::numbers::log2e / std::sqrt(d));
}

void attend(compute::Schedule& schedule, const KernelVariant& variant, Shape shape, Operands operands) {
  if (variant.is_host_code()) return attend_simd(schedule, shape, operands);
  if (variant.name == "naive") return attend_naively(schedule, shape, operands);
  const bool in_warpgroups = variant.needs == Needs::warpgroups;
  const unsigned queries = in_warpgroups ? 2 * ATTENTION_TILE : ATTENTION_TILE;
  const Dim3 tiles{divide_up(shape.d, ATTENTION_TILE), divide_up(shape.n, queries)};
  const Dim3 grid{tiles.x, tiles.y * shape.heads};
  const double cost = 3 * shape.fmas() * tiles.x;
  if (variant.name == "tiled") {
    return schedule.add({modules::attention_tiled(), variant.function, {grid, {16, 16}}, cost}, operands.o,
                        operands.q, operands.k, operands.v, for_kernels(shape));
  }
  const auto narrowed = [&](const DeviceSpan& matrices) -> const DeviceSpan& {
    return schedule.narrowed(matrices, shape.heads, {shape.d, shape.n},
                             {tiles.x * ATTENTION_TILE, tiles.y * queries});
  };
  const Geometry geometry = in_warpgroups ? Geometry{grid, {128, 2}, ATTENTION_STAGES * ATTENTION_STAGE_BYTES}
                                          : Geometry{grid, {32, 4}};
  schedule.add({in_warpgroups ? modules::attention_warpgroup() : modules::attention_tensor(),
                variant.function, geometry, cost},
               operands.o, narrowed(operands.q), narrowed(operands.k), narrowed(operands.v),
               for_kernels(shape));
}

void softmax_rows(Device& device, const DeviceSpan& scores, unsigned n) {
  if (device.info().is_host) {
    device.run_tasks("attention_row_softmax", n,
                     [&](size_t row) { softmax_row_simd(scores.host_pointer<float>() + row * n, n); });
  } else {
    device.launch(Kernel(modules::attention_tiled(), "attention_row_softmax"), {{n}, {256}}, scores, n);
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

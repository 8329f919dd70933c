#include "kernels/matmul/matmul.hpp"

#include "kernels/matmul/layout.h"
#include "modules/matmul_plain.hpp"
#include "modules/matmul_tensor.hpp"
#include "modules/matmul_tiled.hpp"
#include "modules/matmul_tunable.hpp"
#include "modules/matmul_vectors.hpp"
#include "modules/matmul_warp_tiled.hpp"
#include "modules/matmul_warpgroup.hpp"

namespace hatviz::matmul {
namespace {

using Needs = KernelVariant::Needs;
using Grade = KernelVariant::Grade;

constexpr unsigned kRowsInBlock = 32;  ///< of the kernels with a thread for each row

constexpr std::array kKnobs{Knob{"COLUMNS", 4, 1, 32},    Knob{"ROWS", 4, 1, 16},
                            Knob{"THREADS_X", 16, 1, 32}, Knob{"THREADS_Y", 16, 2, 32},
                            Knob{"DEPTH", 16, 8, 64},     Knob{"UNROLL", 4, 1, 8}};

// clang-format off
constexpr std::array kVariants{
    KernelVariant{"MT", "the textbook loops, with the rows shared among the host's threads", Needs::host, "matmul/matmul.cpp", "multiply_row"},
    KernelVariant{"1D", "one thread for each row", Needs::nothing, "matmul/plain.cu", "matmul_1d"},
    KernelVariant{"1DFC", "the same, with the inner product in a function", Needs::nothing, "matmul/plain.cu", "matmul_1d_call"},
    KernelVariant{"2D", "one thread for each element", Needs::nothing, "matmul/plain.cu", "matmul_2d"},
    KernelVariant{"2DLI", "rows and columns interchanged, so that loads coalesce", Needs::nothing, "matmul/plain.cu", "matmul_2d_coalesced"},
    KernelVariant{"2DLIF16", "the same, from FP16", Needs::nothing, "matmul/plain.cu", "matmul_2d_half", Grade::half},
    KernelVariant{"2DTILING", "16x16 tiles in shared memory", Needs::barriers, "matmul/tiled.cu", "matmul_tiling"},
    KernelVariant{"2DREGISTERTILING", "4x4 results for each thread, in registers", Needs::barriers, "matmul/tiled.cu", "matmul_registers"},
    KernelVariant{"2DREGISTERTILING_FP16", "the same, from FP16", Needs::barriers, "matmul/tiled.cu", "matmul_registers_half", Grade::half},
    KernelVariant{"2DREGISTERTILING_V", "8x8 results for each thread, and vector loads", Needs::barriers, "matmul/vectors.cu", "matmul_vectors"},
    KernelVariant{"TUNABLE", "register tiling with the sizes that 'hatviz tune' finds", Needs::barriers, "matmul/tunable.cu", "matmul_tunable", Grade::full, kKnobs},
    KernelVariant{"WARPTILING", "8x16 results for each thread, a compact tile for each warp, and double buffering", Needs::barriers, "matmul/warp_tiled.cu", "matmul_warps"},
    KernelVariant{"TENSOR", "tensor cores through WMMA, from FP16", Needs::tensor_cores, "matmul/tensor.cu", "matmul_tensor", Grade::half},
    KernelVariant{"WARPGROUP", "Hopper's tensor cores, which read shared memory while copies fill it", Needs::warpgroups, "matmul/warpgroup.cu", "matmul_warpgroup", Grade::half},
    KernelVariant{"SIMD", "packed panels and a microkernel that fills the vector registers", Needs::host, "matmul/packed_simd.cpp", "multiply_block"},
    KernelVariant{"BROKEN", "wrong on purpose: it leaves a term out", Needs::nothing, "matmul/plain.cu", "matmul_broken", Grade::wrong},
};
// clang-format on

// The three loops of the definition. The innermost walks down a column of B, a cache line for each term.
void multiply_row(Shape shape, const float* a, const float* b, float* c, size_t row) {
  for (size_t column = 0; column < shape.n; ++column) {
    float sum = 0;
    for (size_t i = 0; i < shape.k; ++i) sum += a[row * shape.k + i] * b[i * shape.n + column];
    c[row * shape.n + column] = sum;
  }
}

const Module& module_of(const KernelVariant& variant) {
  if (variant.file == "matmul/tunable.cu") return modules::matmul_tunable();
  if (variant.file == "matmul/tiled.cu") return modules::matmul_tiled();
  if (variant.file == "matmul/vectors.cu") return modules::matmul_vectors();
  if (variant.file == "matmul/warp_tiled.cu") return modules::matmul_warp_tiled();
  if (variant.needs == Needs::warpgroups) return modules::matmul_warpgroup();
  return variant.file == "matmul/tensor.cu" ? modules::matmul_tensor() : modules::matmul_plain();
}

Geometry geometry_of(const compute::Schedule& schedule, const KernelVariant& variant, Shape shape) {
  if (variant.name.starts_with("1D")) return compute::line_of(shape.m, kRowsInBlock);
  const Size tile = tile_of(schedule, variant, shape);
  const Dim3 grid{divide_up<unsigned>(shape.n, tile.width), divide_up<unsigned>(shape.m, tile.height)};
  if (variant.needs == Needs::warpgroups) return {grid, {128, 2}, MATMUL_STAGES * MATMUL_STAGE_BYTES};
  if (variant.name == "WARPTILING") return {grid, {32, 4}};
  return {grid, {schedule.knob(kKnobs[2]), schedule.knob(kKnobs[3])}};
}

}  // namespace

std::span<const KernelVariant> variants() {
  return kVariants;
}

Size tile_of(const compute::Schedule& schedule, const KernelVariant& variant, Shape shape) {
  const auto knob = [&](size_t i) { return static_cast<int>(schedule.knob(kKnobs.at(i))); };
  if (!variant.knobs.empty()) return {knob(0) * knob(2), knob(1) * knob(3)};
  if (variant.name == "SIMD") return packed_tile(shape, schedule.device().info().units);
  if (variant.name == "MT") return {static_cast<int>(shape.n), 1};
  if (variant.name.starts_with("1D")) return {static_cast<int>(shape.n), kRowsInBlock};
  if (variant.needs == Needs::warpgroups) return {256, 128};
  if (variant.function.starts_with("matmul_registers")) return {64, 64};
  return variant.needs == Needs::nothing || variant.name == "2DTILING" ? Size{16, 16} : Size{128, 128};
}

void multiply(compute::Schedule& schedule, const KernelVariant& variant, Shape shape, const DeviceSpan& a,
              const DeviceSpan& b, const DeviceSpan& c) {
  if (variant.name == "SIMD") return multiply_packed(schedule, shape, a, b, c);
  const double cost = shape.fmas() * (variant.needs == Needs::barriers ? 4 : 10);
  if (variant.name == "MT") {
    return schedule.add_tasks("matmul_threads", shape.m, cost, [&, shape](size_t row) {
      multiply_row(shape, a.host_pointer<float>(), b.host_pointer<float>(), c.host_pointer<float>(), row);
    });
  }
  const MatmulShape sizes{shape.m, shape.n, shape.k, divide_up(shape.n, 256U) * 256,
                          divide_up(shape.k, 64U) * 64};
  const compute::Schedule::Launch launch{module_of(variant), variant.function,
                                         geometry_of(schedule, variant, shape), cost};
  if (variant.grade != Grade::half) return schedule.add(launch, c, a, b, sizes);
  schedule.add(launch, c,
               schedule.narrowed(a, 1, {shape.k, shape.m}, {sizes.padded_k, divide_up(shape.m, 128U) * 128}),
               schedule.narrowed(b, 1, {shape.n, shape.k}, {sizes.padded_n, sizes.padded_k}), sizes);
}

}  // namespace hatviz::matmul

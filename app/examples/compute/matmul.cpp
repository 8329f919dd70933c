// The matmul example.
#include "kernels/matmul/matmul.hpp"

#include <fmt/core.h>

#include <cmath>

#include "app/core/places.hpp"
#include "app/examples/compute/bench.hpp"
#include "support/error.hpp"

namespace hatviz::compute {
namespace {

class MatrixProduct final : public Problem {
 public:
  explicit MatrixProduct(const Params& params) : params_(params) {
    const std::vector<int64_t> sides = params.sides("size");
    m_ = sides[0];
    n_ = sides[1];
    k_ = sides[2];
    inputs = {{"a", {m_, k_}}, {"b", {k_, n_}}};
    output = {"c", {m_, n_}};
    size_text = m_ == n_ && n_ == k_ ? fmt::format("{0}x{0}", m_) : fmt::format("{}x{}x{}", m_, n_, k_);
    work = 2e-9 * output.floats() * static_cast<double>(k_);
  }

  // A's rows are waves of rising frequency, and B's columns waves whose frequency wanders. C is large where a
  // row meets a column of its own frequency, so it traces B's path.
  void generate(size_t input, std::span<float> values) const override {
    const uint64_t seed = seed_of(params_, input);
    const float share = pattern_share(params_);
    const size_t columns = input == 0 ? k_ : n_;
    const auto middle = [](size_t i, size_t count) {
      return (static_cast<float>(i) + 0.5F) / static_cast<float>(count);
    };
    std::vector<float> across(columns);
    for (size_t j = 0; j < columns; ++j) {
      const float x = middle(j, columns);
      across[j] = input == 0 ? x : 0.5F + 0.42F * std::sin(12 * (x - 0.5F)) * (0.35F + 0.65F * x);
    }
    for (size_t start = 0; start < values.size(); start += columns) {
      const float y = middle(start / columns, input == 0 ? m_ : k_);
      for (size_t j = 0; j < columns; ++j)
        values[start + j] = share * std::cos(75 * y * across[j]) + (1 - share) * noise(seed, start + j);
    }
  }

  void schedule(Schedule& schedule, const KernelVariant& kernel, OnDevice arrays) const override {
    matmul::multiply(schedule, kernel, shape(), arrays.inputs[0], arrays.inputs[1], arrays.output);
  }

  Sequential reference(OnHost arrays, std::span<double> result) const override {
    return matmul::reference(shape(), arrays[0], arrays[1], result);
  }

  // Rounding to FP16 moves a row of A by at most u·|row| + floor·√k, and a column of B likewise. By Cauchy
  // and Schwarz, their product then moves by no more than the product of their lengths could grow.
  double tolerance(const KernelVariant& kernel, OnHost arrays, double largest) const override {
    if (kernel.grade != KernelVariant::Grade::half) return kFloatTolerance;
    const double row = largest_norm(arrays[0], m_, k_, k_, 1);
    const double column = largest_norm(arrays[1], n_, 1, k_, n_);
    const auto grown = [&](double length) {
      return (1 + kHalfRounding) * length + kHalfFloor * std::sqrt(k_);
    };
    return std::min(kFloatTolerance + (grown(row) * grown(column) - row * column) / largest,
                    kLoosestTolerance);
  }

  Panels draw(const ChartSource& source) const override {
    const matmul::Layout layout = matmul::layout_of(source.schedule, source.kernel, shape());
    const Size tile = layout.tile;
    std::string note = fmt::format("{} * {}, in tiles of {} * {}", m_, n_, tile.height, tile.width);
    if (layout.geometry.grid.z > 1) note += fmt::format(", summed in {} parts", layout.geometry.grid.z);
    ChartPanel a = signed_map(m_, k_, source.scales[0].typical);
    ChartPanel b = signed_map(k_, n_, source.scales[1].typical);
    ChartPanel c = signed_map(m_, n_, source.scales[2].typical);
    a.grid_rows = c.grid_rows = static_cast<unsigned>(tile.height);
    b.grid_columns = c.grid_columns = static_cast<unsigned>(tile.width);
    return {{"C = A B", note, &source.arrays.output, c},
            {"A", fmt::format("{} * {}", m_, k_), source.arrays.inputs.data(), a},
            {"B", fmt::format("{} * {}", k_, n_), &source.arrays.inputs[1], b},
            c};
  }

  BlockMap block_map(OnDevice arrays, std::span<const Rectangle> areas) const override {
    const auto [m, n, k] = shape();
    const Patch c{0, 0, n, m};
    return {.cells = c,
            .projections = {{c, areas[0]}},
            .stored = stored_in_rows(n, c.area()),
            .inputs = {shown_input(arrays.inputs[0], {{0, 0, k, m}, areas[1]}),
                       shown_input(arrays.inputs[1], {{0, 0, n, k}, areas[2]})}};
  }

 private:
  matmul::Shape shape() const {
    return {static_cast<unsigned>(m_), static_cast<unsigned>(n_), static_cast<unsigned>(k_)};
  }

  Params params_;
  size_t m_;
  size_t n_;
  size_t k_;
};

constexpr std::array<std::string_view, 2> kMatrixNames{"a", "b"};

class MatmulExample final : public ComputeExample {
 public:
  using ComputeExample::ComputeExample;

  std::vector<Trial> awkward_trials() const override {
    return {{{{"size", "1"}}},
            {{{"size", "130x132x28"}, {"noise", "1"}}},
            {{{"size", "5x3x4200"}, {"noise", "1"}}},
            {{{"size", "131x67x37"}, {"noise", "1"}}}};
  }
  Trial timed_trial(const DeviceInfo& device) const override {
    return {{{"size", by_device(device, "48", "500", "2048")}}};
  }
  Benchmark benchmark(const BenchmarkRequest& request) const override { return bench_matmul(*this, request); }
  int default_runs() const override { return 100; }

 private:
  // Beyond 2048 the reference takes half a minute, and one launch of `1D` may outlast a display's watchdog.
  WindowSizes window_sizes() const override { return {.emulated = 128, .large_gpu = 2048}; }

  std::unique_ptr<Problem> pose(const Params& params) const override {
    return std::make_unique<MatrixProduct>(params);
  }

  void fit(Params& params, size_t input, const ArrayFile& file,
           const Assignments& /*assigned*/) const override {
    const std::vector<size_t> sides = file.sides(2, kMatrixNames.at(input));
    const std::vector<int64_t> old = params.sides("size");
    const size_t k = input == 0 ? sides[1] : params.get<std::string>("a").empty() ? sides[0] : old[2];
    if (input == 1 && sides[0] != k) {
      throw InputError(fmt::format("'{}' has the shape {}, but b must have {} rows, one for each column of a",
                                   params.get<std::string>("b"), describe_shape(file.shape()), k));
    }
    params.set("size",
               fmt::format("{}x{}x{}", input == 0 ? sides[0] : old[0], input == 0 ? old[1] : sides[1], k));
  }
};

}  // namespace

const Example& matmul_example() {
  // clang-format off
  static const std::vector<Parameter> parameters = with_input_parameters({
      {.name = "size", .label = "Size", .group = "Problem", .kind = Parameter::Kind::size, .initial = "1024", .range = kSizeRange,
       .slider = {4, 4096}, .logarithmic = true, .takes_auto = true, .help = "A is M x K, and B is K x N; in a window, auto suits the device", .sides = 3},
  }, kMatrixNames);
  // clang-format on
  static const MatmulExample example(
      {.name = "matmul",
       .title = "Matrix multiplication",
       .summary = "the product of two matrices, from three loops to tensor cores",
       .parameters = parameters,
       .kernels = matmul::variants(),
       .places = places_of("matmul")},
      kMatrixNames);
  return example;
}

}  // namespace hatviz::compute

// The vecadd example.
#include "kernels/vecadd/vecadd.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "app/core/places.hpp"
#include "app/examples/compute/bench.hpp"
#include "support/error.hpp"

namespace hatviz::compute {
namespace {

class VectorSum final : public Problem {
 public:
  explicit VectorSum(const Params& params) : params_(params), n_(params.get<int64_t>("size")) {
    inputs = {{"a", {n_}}, {"b", {n_}}};
    output = {"c", {n_}};
    size_text = std::to_string(n_);
    work = 12e-9 * static_cast<double>(n_);
    unit = "GB/s";
  }

  // Two sets of rings, once the vector is folded into rows, whose sum is their interference.
  void generate(size_t input, std::span<float> values) const override {
    const uint64_t seed = seed_of(params_, input);
    const float share = pattern_share(params_);
    const size_t width = columns();
    const auto height = static_cast<float>(divide_up(n_, width));
    for (size_t i = 0; i < n_; ++i) {
      const size_t row = i / width;
      const float x =
          static_cast<float>(i % width) / static_cast<float>(width) - (input == 0 ? 0.36F : 0.64F);
      const float y = static_cast<float>(row) / height - 0.5F;
      values[i] = share * std::cos(70 * std::sqrt(x * x + y * y)) + (1 - share) * noise(seed, i);
    }
  }

  void schedule(Schedule& schedule, const KernelVariant& kernel, OnDevice arrays) const override {
    const DeviceInfo& device = schedule.device().info();
    const auto block = static_cast<unsigned>(params_.number_or("block", vecadd::automatic_block(schedule)));
    if (block > device.most_block_threads) {
      throw InputError(fmt::format("--block is {}, and this device's blocks have at most {} threads", block,
                                   device.most_block_threads));
    }
    vecadd::add(schedule, kernel, {static_cast<unsigned>(n_), block}, arrays.inputs[0], arrays.inputs[1],
                arrays.output);
  }

  bool schedule_copy(Schedule& schedule, OnDevice arrays) const override {
    vecadd::copy(schedule, static_cast<unsigned>(n_), arrays.inputs[0], arrays.output);
    return true;
  }

  Sequential reference(OnHost arrays, std::span<double> result) const override {
    return vecadd::reference(arrays[0], arrays[1], result);
  }

  Panels draw(const ChartSource& source) const override {
    const auto folded = [&](size_t array) {
      ChartPanel layout = signed_map(divide_up(n_, columns()), columns(), source.scales[array].typical);
      layout.count = static_cast<unsigned>(n_);
      if (n_ <= 1024) layout.grid_rows = layout.grid_columns = 1;
      return layout;
    };
    return {{"c = a + b", fmt::format("{} elements, in rows of {}", n_, columns()), &source.arrays.output,
             folded(2)},
            {"a", "", source.arrays.inputs.data(), folded(0)},
            {"b", "", &source.arrays.inputs[1], folded(1)},
            folded(2)};
  }

  BlockMap block_map(OnDevice arrays, std::span<const Rectangle> areas) const override {
    const Patch all{0, 0, vecadd::columns_for(n_), static_cast<int64_t>(divide_up(n_, columns()))};
    return {.cells = all,
            .projections = {{all, areas[0]}},
            .stored = stored_in_rows(all.width, all.area()),
            .inputs = {shown_input(arrays.inputs[0], {all, areas[1]}),
                       shown_input(arrays.inputs[1], {all, areas[2]})}};
  }

 private:
  size_t columns() const { return static_cast<size_t>(vecadd::columns_for(n_)); }

  Params params_;
  size_t n_;
};

constexpr std::array<std::string_view, 2> kVectorNames{"a", "b"};

class VecaddExample final : public ComputeExample {
 public:
  using ComputeExample::ComputeExample;

  std::vector<Trial> awkward_trials() const override {
    return {{{{"size", "1"}}}, {{{"size", "18"}, {"block", "8"}}}, {{{"size", "70001"}}}};
  }
  Trial timed_trial(const DeviceInfo& device) const override {
    return {{{"size", by_device(device, "65536", "16777216", "67108864")}}};
  }
  Benchmark benchmark(const BenchmarkRequest& request) const override { return bench_vecadd(*this, request); }

 private:
  // The terminal's 48 MB would fit in a large card's cache, and so show a rate that its memory cannot reach.
  WindowSizes window_sizes() const override { return {.emulated = 65536, .large_gpu = 16777216}; }

  std::unique_ptr<Problem> pose(const Params& params) const override {
    return std::make_unique<VectorSum>(params);
  }

  void fit(Params& params, size_t input, const ArrayFile& file,
           const Assignments& /*assigned*/) const override {
    const size_t length = file.sides(1, kVectorNames.at(input))[0];
    if (input == 0 || params.get<std::string>("a").empty()) params.set("size", std::to_string(length));
  }
};

}  // namespace

const Example& vecadd_example() {
  using Kind = Parameter::Kind;
  // clang-format off
  static const std::vector<Parameter> parameters = with_input_parameters({
      {.name = "size", .label = "Size", .group = "Problem", .kind = Kind::integer, .initial = "4194304", .range = kSizeRange,
       .slider = {1, 6.7e7}, .logarithmic = true, .takes_auto = true, .help = "The elements in each vector; in a window, auto suits the device"},
      {.name = "block", .label = "Block", .group = "Problem", .kind = Kind::integer, .initial = "auto", .range = {1, 1024}, .slider = {1, 1024},
       .logarithmic = true, .takes_auto = true, .help = "The threads in a block; auto is 512, or what is tuned, or the device's most", .doubles = true},
  }, kVectorNames);
  // clang-format on
  static const VecaddExample example({.name = "vecadd",
                                      .title = "Vector addition",
                                      .summary = "the sum of two vectors, beside a plain copy",
                                      .parameters = parameters,
                                      .kernels = vecadd::variants(),
                                      .places = places_of("vecadd")},
                                     kVectorNames);
  return example;
}

}  // namespace hatviz::compute

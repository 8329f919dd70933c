// The vecadd example.
#include "kernels/vecadd/vecadd.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "app/examples/compute/compute.hpp"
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

  Panels draw(const Exhibit& exhibit) const override {
    const auto folded = [&](size_t array) {
      ChartPanel layout = signed_map(divide_up(n_, columns()), columns(), exhibit.scales[array].typical);
      layout.count = static_cast<unsigned>(n_);
      if (n_ <= 1024) layout.grid_rows = layout.grid_columns = 1;
      return layout;
    };
    return {{"c = a + b", fmt::format("{} elements, in rows of {}", n_, columns()), &exhibit.arrays.output,
             folded(2)},
            {"a", "", exhibit.arrays.inputs.data(), folded(0)},
            {"b", "", &exhibit.arrays.inputs[1], folded(1)},
            folded(2)};
  }

 private:
  size_t columns() const { return std::bit_ceil(static_cast<size_t>(std::ceil(std::sqrt(n_)))); }

  Params params_;
  size_t n_;
};

}  // namespace

const Family& vecadd_family() {
  static const Family family{
      {"a", "b"},
      [](const Params& params) -> std::unique_ptr<Problem> { return std::make_unique<VectorSum>(params); },
      [](Params& params, size_t input, const ArrayFile& file, const Assignments& /*assigned*/) {
        const size_t length = file.sides(1, input == 0 ? "a" : "b")[0];
        if (input == 0 || params.get<std::string>("a").empty()) params.set("size", std::to_string(length));
      }};
  return family;
}

const ExampleInfo& vecadd_info() {
  using Kind = Parameter::Kind;
  // clang-format off
  static const std::vector<Parameter> parameters = with_input_parameters({
      {.name = "size", .label = "Size", .group = "Problem", .kind = Kind::integer, .initial = "4194304", .range = kSizeRange,
       .slider = {1, 6.7e7}, .logarithmic = true, .help = "The elements in each vector"},
      {.name = "block", .label = "Block", .group = "Problem", .kind = Kind::integer, .initial = "auto", .range = {1, 1024}, .slider = {1, 1024},
       .logarithmic = true, .takes_auto = true, .help = "The threads in a block; auto is 512, or what is tuned, or the device's most", .doubles = true},
  }, vecadd_family());
  // clang-format on
  static const std::vector<Place> places{{"2048 × 2048 elements", {}},
                                         {"18 in blocks of 8", {{"size", "18"}, {"block", "8"}}}};
  static const ExampleInfo row = complete<vecadd_family, vecadd::variants>({
      .name = "vecadd",
      .title = "Vector addition",
      .summary = "the sum of two vectors, beside a plain copy",
      .parameters = parameters,
      .places = places,
      .benchmark = bench_vecadd,
      .default_runs = 10,
  });
  return row;
}

}  // namespace hatviz::compute

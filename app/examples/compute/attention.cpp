// The flashattention example.
#include "kernels/attention/attention.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "app/core/places.hpp"
#include "app/examples/compute/bench.hpp"

namespace hatviz::compute {
namespace {

class Attention final : public Problem {
 public:
  explicit Attention(const Params& params)
      : params_(params),
        heads_(params.get<int64_t>("heads")),
        n_(params.get<int64_t>("size")),
        d_(params.get<int64_t>("head-dim")) {
    inputs = {{"q", {heads_, n_, d_}}, {"k", {heads_, n_, d_}}, {"v", {heads_, n_, d_}}};
    output = {"o", {heads_, n_, d_}};
    size_text = fmt::format("{}x{}", n_, d_);
    if (heads_ > 1) size_text = fmt::format("{}x{}", heads_, size_text);
    work = 2e-9 * shape().fmas();
  }

  // Queries and keys are sines and cosines of a position, so a query attends to the keys near its own. Half
  // of a query's are of a wandering position instead, which gives it a second place to look.
  void generate(size_t input, std::span<float> values) const override {
    const uint64_t seed = seed_of(params_, input);
    const float share = pattern_share(params_);
    const auto strength = static_cast<float>(input == 0 ? 24 * params_.number("gain") / std::sqrt(d_) : 1);
    for (size_t row = 0; row < heads_ * n_; ++row) {
      const size_t head = row / n_;
      const float own = (static_cast<float>(row % n_) + 0.5F) / static_cast<float>(n_);
      const float other = own * (0.45F + 0.3F * std::sin(own * static_cast<float>(14 + 5 * head)));
      for (size_t i = 0; i < d_; ++i) {
        const size_t pair = i / 2;
        const float rate =
            110 * static_cast<float>(pair + 1) / static_cast<float>(std::max<size_t>(d_ / 2, 16));
        const auto wave = [&](float position) {
          return std::sin(rate * position + static_cast<float>(i % 2) * std::numbers::pi_v<float> / 2);
        };
        const float pattern =
            input == 0 ? 0.55F * (wave(own) + wave(other)) : wave(input == 1 ? own : own / 3);
        values[row * d_ + i] = strength * (share * pattern + (1 - share) * noise(seed, row * d_ + i));
      }
    }
  }

  void schedule(Schedule& schedule, const KernelVariant& kernel, OnDevice arrays) const override {
    attention::attend(schedule, kernel, shape(), operands(arrays));
  }

  Sequential reference(OnHost arrays, std::span<double> result) const override {
    return attention::reference(shape(), arrays[0], arrays[1], arrays[2], result);
  }

  // No logit is larger than L = |q|·|k| / √d. If each is off by up to δ, a weight is off by a factor of up to
  // exp(2δ). In FP16 δ is 2u·L, and the weights and V are rounded too. In float, each of a logit's d terms is
  // rounded by up to 2⁻²⁴·L, and those add up like √d. With d = 64 that passes the usual tolerance at L = 21.
  double tolerance(const KernelVariant& kernel, OnHost arrays, double largest) const override {
    const auto longest = [&](size_t input) { return largest_norm(arrays[input], heads_ * n_, d_, d_, 1); };
    const double logit = longest(0) * longest(1) / std::sqrt(d_);
    if (kernel.grade != KernelVariant::Grade::half)
      return std::min(std::max(kFloatTolerance, 0x1p-24 * std::sqrt(d_) * logit), kLoosestTolerance);
    const double value = largest_norm(arrays[2], arrays[2].size(), 1, 1, 1);
    const double share = std::expm1(4 * kHalfRounding * logit) + 3 * kHalfRounding;
    return std::min(kFloatTolerance + (share * value + kHalfFloor) / largest, kLoosestTolerance);
  }

  Panels draw(const ChartSource& source) const override {
    const auto head = static_cast<unsigned>(std::min<size_t>(params_.get<int64_t>("head"), heads_ - 1));
    const int side = attention::draw_map(source.device, shape(), head, operands(source.arrays), source.cells);
    ChartPanel map = signed_map(side, side, 0);
    map.kind = CHART_HEAT;
    map.low = -6.5F;
    const auto of_head = [&](size_t array) {
      ChartPanel layout = signed_map(n_, d_, source.scales[array].typical);
      layout.first = head * layout.count;
      return layout;
    };
    const std::string size = fmt::format("{} * {}", n_, d_);
    return {{heads_ > 1 ? fmt::format("Attention, head {}", head) : "Attention",
             "queries down, keys across, log scale", &source.cells, map},
            {"V", size, &source.arrays.inputs[2], of_head(2)},
            {"O", size, &source.arrays.output, of_head(3)},
            of_head(3)};
  }

  // Keys lie across, and the queries of all the heads down. A row of Q or K lights its edge of the map.
  BlockMap block_map(OnDevice arrays, std::span<const Rectangle> areas) const override {
    const auto n = static_cast<int64_t>(n_);
    const auto d = static_cast<int64_t>(d_);
    const int64_t top = n * std::min(params_.get<int64_t>("head"), static_cast<int64_t>(heads_) - 1);
    const BlockMap::Projection map{{0, top, n, n}, areas[0]};
    const auto edge = [=](bool is_query) {
      return [=](uint64_t element) {
        const int64_t row = static_cast<int64_t>(element) / d;
        const int64_t depth = divide_up<int64_t>(n, 50);
        return std::optional(map.of(is_query ? Patch{0, row, depth, 1} : Patch{row - top, top, 1, depth}));
      };
    };
    const Patch all{0, 0, n, n * static_cast<int64_t>(heads_)};
    return {
        .cells = all,
        .projections = {map},
        .stored =
            [=](uint64_t index) {
              const int64_t column = static_cast<int64_t>(index) % d;
              return Patch{column * n / d, static_cast<int64_t>(index) / d % all.height, divide_up(n, d), 1};
            },
        .inputs = {{arrays.inputs[0], sizeof(float), edge(true)},
                   {arrays.inputs[1], sizeof(float), edge(false)},
                   shown_input(arrays.inputs[2], {{0, top, d, n}, areas[1]})}};
  }

 private:
  attention::Shape shape() const {
    return {static_cast<unsigned>(heads_), static_cast<unsigned>(n_), static_cast<unsigned>(d_),
            params_.get<bool>("causal")};
  }
  static attention::Operands operands(OnDevice arrays) {
    return {arrays.inputs[0], arrays.inputs[1], arrays.inputs[2], arrays.output};
  }

  Params params_;
  size_t heads_;
  size_t n_;
  size_t d_;
};

constexpr std::array<std::string_view, 3> kOperandNames{"q", "k", "v"};

class AttentionExample final : public ComputeExample {
 public:
  using ComputeExample::ComputeExample;

  std::vector<Trial> awkward_trials() const override {
    return {{{{"size", "1"}, {"head-dim", "1"}}},
            {{{"size", "33"}, {"gain", "200"}}},
            {{{"size", "35"}, {"head-dim", "260"}}},
            {{{"size", "131"}, {"head-dim", "67"}, {"heads", "2"}, {"causal", "true"}}}};
  }
  Trial timed_trial(const DeviceInfo& device) const override {
    return {
        {{"size", by_device(device, "64", "1536", "4096")}, {"heads", by_device(device, "1", "1", "16")}}};
  }
  Benchmark benchmark(const BenchmarkRequest& request) const override {
    return bench_attention(*this, request);
  }

 private:
  WindowSizes window_sizes() const override { return {.emulated = 128, .large_gpu = 4096}; }

  std::unique_ptr<Problem> pose(const Params& params) const override {
    return std::make_unique<Attention>(params);
  }

  /// The first file sets the sizes, and the others must match it.
  void fit(Params& params, size_t input, const ArrayFile& file,
           const Assignments& /*assigned*/) const override {
    const std::vector<size_t> sides = file.sides(3, kOperandNames.at(input));
    for (size_t i = 0; i < input; ++i) {
      if (!params.get<std::string>(kOperandNames.at(i)).empty()) return;
    }
    params.set("heads", std::to_string(sides[0]));
    params.set("size", std::to_string(sides[1]));
    params.set("head-dim", std::to_string(sides[2]));
  }
};

}  // namespace

const Example& attention_example() {
  using Kind = Parameter::Kind;
  // clang-format off
  static const std::vector<Parameter> parameters = with_input_parameters({
      {.name = "size", .label = "Size", .group = "Problem", .kind = Kind::integer, .initial = "512", .range = kSizeRange,
       .slider = {4, 8192}, .logarithmic = true, .takes_auto = true, .help = "The length of the sequence; in a window, auto suits the device"},
      {.name = "head-dim", .label = "Head size", .group = "Problem", .kind = Kind::integer, .initial = "64", .range = {1, 4096},
       .slider = {4, 256}, .logarithmic = true, .help = "The length of a query, a key and a value", .doubles = true},
      {.name = "heads", .label = "Heads", .group = "Problem", .kind = Kind::integer, .initial = "1", .range = {1, 65536},
       .slider = {1, 16}, .help = "How many independent attentions there are"},
      {.name = "head", .label = "Shown", .group = "Problem", .kind = Kind::integer, .initial = "0", .range = {0, 65535},
       .slider = {0, 15}, .help = "The head in the picture"},
      {.name = "causal", .label = "Causal", .group = "Problem", .kind = Kind::boolean, .initial = "false",
       .help = "A query sees no key after its own"},
      {.name = "gain", .label = "Gain", .group = "Problem", .initial = "1", .range = {0, 1e6}, .slider = {0.1, 300}, .logarithmic = true,
       .help = "Multiplies the generated queries; at 200 the logits are near 1000"},
  }, kOperandNames);
  // clang-format on
  static const AttentionExample example({.name = "flashattention",
                                         .title = "Flash attention",
                                         .summary = "a transformer's attention, without its N x N memory",
                                         .parameters = parameters,
                                         .kernels = attention::variants(),
                                         .places = places_of("flashattention")},
                                        kOperandNames);
  return example;
}

}  // namespace hatviz::compute

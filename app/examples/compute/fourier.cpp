// The dft and fft examples.
#include "kernels/fourier/fourier.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <numbers>

#include "app/core/places.hpp"
#include "app/examples/compute/bench.hpp"
#include "kernels/fourier/factors.hpp"
#include "support/error.hpp"
#include "support/media/file_kind.hpp"
#include "support/media/sound_file.hpp"

namespace hatviz::compute {
namespace {

constexpr size_t kSoundFrame = 1024;
constexpr float kShownDecibels = 80;

class Transform final : public Problem {
 public:
  Transform(const Params& params, bool is_fast)
      : params_(params),
        is_fast_(is_fast),
        n_(params.get<int64_t>("size")),
        batch_(params.get<int64_t>("batch")) {
    inputs = {{"input", {batch_, n_}, true}};
    output = {"output", {batch_, n_}, true};
    size_text = batch_ == 1 ? std::to_string(n_) : fmt::format("{}x{}", batch_, n_);
    const auto n = static_cast<double>(n_);
    // 5·n·log2(n) is the convention for every fast transform, whatever it really does.
    work = 1e-9 * static_cast<double>(batch_) * n * (is_fast ? 5 * std::log2(std::max(n, 2.0)) : 8 * n);
    extra_host_bytes = is_fast ? fourier::fft_reference_bytes(n_) : 24 * n;
  }

  // One signal runs through the whole batch: a rising sweep, a falling one, and a warbling note with
  // overtones. Phases are in turns, and t goes from 0 to 1.
  void generate(size_t /*input*/, std::span<float> values) const override {
    constexpr double kTurn = 2 * std::numbers::pi;
    const uint64_t seed = seed_of(params_, 0);
    const float share = pattern_share(params_);
    const float hiss = std::pow(1 - share, 3.0F);
    const auto count = static_cast<double>(n_ * batch_);
    for (size_t i = 0; i < n_ * batch_; ++i) {
      const double t = static_cast<double>(i) / count;
      const auto swell = static_cast<float>(std::sin(std::numbers::pi * (t + 0.5 / count)));
      const double note = count * (0.075 * t + 0.012 / (5 * kTurn) * std::sin(5 * kTurn * t));
      float re = hiss * noise(seed, 2 * i);
      float im = hiss * noise(seed, 2 * i + 1);
      for (const auto& [turns, strength] :
           {std::pair(count * t * (0.02 + 0.15 * t * t), 0.3F * swell),
            std::pair(count * t * (0.47 - 0.17 * t), 0.08F), std::pair(note, 0.5F * swell * swell),
            std::pair(2 * note, 0.12F * swell), std::pair(3 * note, 0.03F * swell)}) {
        const auto angle = static_cast<float>(kTurn * (turns - std::floor(turns)));
        re += share * strength * std::cos(angle);
        im += share * strength * std::sin(angle);
      }
      values[2 * i] = re;
      values[2 * i + 1] = im;
    }
  }

  void schedule(Schedule& schedule, const KernelVariant& kernel, OnDevice arrays) const override {
    constexpr size_t kMostPoints = size_t{1} << 30;
    if (is_fast_ && fourier::working_length(n_) * batch_ > kMostPoints) {
      throw InputError(fmt::format("this length is padded to {}, and a batch may have {} points in all",
                                   fourier::working_length(n_), kMostPoints));
    }
    (is_fast_ ? fourier::fft : fourier::dft)(schedule, kernel, shape(), arrays.inputs[0], arrays.output);
  }

  Sequential reference(OnHost arrays, std::span<double> result) const override {
    return (is_fast_ ? fourier::fft_reference : fourier::dft_reference)(shape(), arrays[0], result);
  }

  double tolerance(const KernelVariant& /*kernel*/, OnHost /*arrays*/, double /*largest*/) const override {
    return is_fast_ ? kFloatTolerance : 1e-4;
  }

  Panels draw(const ChartSource& source) const override {
    const auto& [inputs_there, output_there] = source.arrays;
    const Size cells =
        fourier::draw_spectrogram(source.device, shape(), inputs_there[0], output_there, source.cells);
    ChartPanel spectrogram = signed_map(cells.height, cells.width, 0);
    spectrogram.kind = CHART_HEAT;
    spectrogram.high = 20 * std::log10(source.scales[0].peak) - 3;
    spectrogram.low = spectrogram.high - 0.8F * kShownDecibels;
    ChartPanel signal = signed_map(1, n_ * batch_, 1.08F * source.scales[0].peak);
    signal.kind = CHART_SIGNAL;
    ChartPanel spectrum = signed_map(1, n_, 0);
    spectrum.kind = CHART_SPECTRUM;
    spectrum.first = static_cast<unsigned>(batch_ / 2 * n_);
    spectrum.high = 20 * std::log10(source.scales[1].peak) + 6;
    spectrum.low = spectrum.high - kShownDecibels;
    const size_t fold = batch_ > 1 ? n_ : std::bit_ceil(static_cast<size_t>(std::sqrt(n_)));
    ChartPanel errors = signed_map(divide_up(n_ * batch_, fold), fold, 0);
    errors.count = static_cast<unsigned>(n_ * batch_);
    return {{"Spectrogram", "time across, frequency up", &source.cells, spectrogram},
            {"Signal", fmt::format("{} points, real part", n_ * batch_), inputs_there.data(), signal},
            {"Spectrum", batch_ > 1 ? fmt::format("row {}, in dB", batch_ / 2) : "in dB", &output_there,
             spectrum},
            errors};
  }

  // The points lie in one row, as the spectrogram's time and the signal do.
  BlockMap block_map(OnDevice arrays, std::span<const Rectangle> areas) const override {
    const Patch all{0, 0, static_cast<int64_t>(n_ * batch_), 1};
    return {.cells = all,
            .projections = {{all, areas[0]}},
            .stored = [all](uint64_t index) { return Patch{static_cast<int64_t>(index / 2) % all.width}; },
            .inputs = {shown_input(arrays.inputs[0], {all, areas[1]}, 2 * sizeof(float))}};
  }

 private:
  fourier::Shape shape() const { return {static_cast<unsigned>(n_), static_cast<unsigned>(batch_)}; }

  Params params_;
  bool is_fast_;
  size_t n_;
  size_t batch_;
};

constexpr std::array<std::string_view, 1> kSignalNames{"input"};

std::vector<Parameter> transform_parameters(double longest_on_slider) {
  using Kind = Parameter::Kind;
  // clang-format off
  return with_input_parameters({
      {.name = "size", .label = "Size", .group = "Problem", .kind = Kind::integer, .initial = "32768", .range = kSizeRange,
       .slider = {4, longest_on_slider}, .logarithmic = true, .help = "The points in a transform; of a sound, in a frame", .doubles = true},
      {.name = "batch", .label = "Batch", .group = "Problem", .kind = Kind::integer, .initial = "1", .range = kSizeRange,
       .slider = {1, 1024}, .logarithmic = true, .help = "The number of transforms", .doubles = true},
  }, kSignalNames);
  // clang-format on
}

class TransformExample : public ComputeExample {
 public:
  /// `of_sound` is how sure it is that a sound is meant for it.
  TransformExample(const ExampleDescription& description, Certainty of_sound)
      : ComputeExample(description, kSignalNames), of_sound_(of_sound) {}

  std::string_view input_formats() const override { return formats_; }
  Certainty recognises(const fs::path& path) const override {
    return category_of(path) == FileCategory::sound ? of_sound_ : ComputeExample::recognises(path);
  }

 private:
  /// A sound is cut into frames that do not overlap.
  void fit(Params& params, size_t /*input*/, const ArrayFile& file,
           const Assignments& assigned) const override {
    std::vector<size_t> sides = file.sides(2, "input");
    if (file.is_sound()) {
      const bool is_new = is_assigned(assigned, "input");
      if (!is_new && !is_assigned(assigned, "size")) return;
      const size_t frame =
          is_assigned(assigned, "size") ? params.get<int64_t>("size") : std::min(sides[1], kSoundFrame);
      sides = {divide_up(sides[1], frame), frame};
    }
    params.set("batch", std::to_string(sides[0]));
    params.set("size", std::to_string(sides[1]));
  }

  Certainty of_sound_;
  std::string formats_ = fmt::format("arrays as .npy or .npz, and sound as {}", kSoundFormats);
};

class DftExample final : public TransformExample {
 public:
  explicit DftExample(const ExampleDescription& description)
      : TransformExample(description, Certainty::if_named) {}

  std::vector<Trial> awkward_trials() const override {
    return {{{{"size", "1"}}}, {{{"size", "331"}, {"batch", "3"}, {"noise", "1"}}}};
  }
  Trial timed_trial(const DeviceInfo& device) const override {
    return {{{"size", by_device(device, "256", "6000", "32768")}}};
  }
  Benchmark benchmark(const BenchmarkRequest& request) const override { return bench_dft(*this, request); }

 private:
  std::unique_ptr<Problem> pose(const Params& params) const override {
    return std::make_unique<Transform>(params, false);
  }
};

class FftExample final : public TransformExample {
 public:
  explicit FftExample(const ExampleDescription& description)
      : TransformExample(description, Certainty::sure) {}

  std::vector<Trial> awkward_trials() const override {
    return {{{{"size", "1"}}},
            {{{"size", "1009"}, {"noise", "1"}}},
            {{{"size", "1260"}, {"batch", "5"}, {"noise", "1"}}},
            {{{"size", "8192"}, {"batch", "3"}, {"noise", "1"}}}};
  }
  Trial timed_trial(const DeviceInfo& device) const override {
    return {{{"size", "4096"}, {"batch", by_device(device, "1", "512", "4096")}}};
  }
  Benchmark benchmark(const BenchmarkRequest& request) const override { return bench_fft(*this, request); }

 private:
  std::unique_ptr<Problem> pose(const Params& params) const override {
    return std::make_unique<Transform>(params, true);
  }
};

}  // namespace

const Example& dft_example() {
  static const std::vector<Parameter> parameters = transform_parameters(65536);
  static const DftExample example({.name = "dft",
                                   .title = "Discrete Fourier transform",
                                   .summary = "the Fourier transform as a plain sum, with exact angles",
                                   .parameters = parameters,
                                   .kernels = fourier::dft_variants(),
                                   .places = places_of("dft")});
  return example;
}

const Example& fft_example() {
  static const std::vector<Parameter> parameters = transform_parameters(1048576);
  static const FftExample example({.name = "fft",
                                   .title = "Fast Fourier transform",
                                   .summary = "batches of fast Fourier transforms, of any length",
                                   .parameters = parameters,
                                   .kernels = fourier::fft_variants(),
                                   .places = places_of("fft")});
  return example;
}

}  // namespace hatviz::compute

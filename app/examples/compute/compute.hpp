// What the compute examples have in common. Each is a subclass that poses a Problem and lists its kernels.
#pragma once

#include "app/core/capabilities/file_formats.hpp"
#include "app/core/capabilities/ladder.hpp"
#include "app/core/tuning.hpp"
#include "app/examples/compute/problem.hpp"
#include "support/media/array_file.hpp"

namespace hatviz::compute {

const Example& vecadd_example();
const Example& matmul_example();
const Example& dft_example();
const Example& fft_example();
const Example& attention_example();

/// The names of an example's input arrays, each of which is also a parameter that may name a file.
using InputNames = std::span<const std::string_view>;

class ComputeExample : public Example, public Ladder, public FileInput, public QuickTuning {
 public:
  ComputeExample(const ExampleDescription& description, InputNames inputs);

  /// The problem, once its files are known to fit it. Throws InputError.
  std::unique_ptr<Problem> problem(const Params& params) const;

  std::unique_ptr<Runner> create(Device& device, const KernelVariant& kernel) const override;
  void follow(Params& params, const Assignments& assigned) const override;
  Params for_window(Params params, const DeviceInfo& device) const override;
  void validate(const Scene& scene) const override { problem(scene.params); }
  std::vector<std::string_view> array_names(const Params& params) const override;

  int default_runs() const override { return 10; }
  Assignments open_arrays(const std::vector<fs::path>& paths) const override;

  std::string_view input_formats() const override { return "arrays as .npy or .npz"; }
  Certainty recognises(const fs::path& path) const override;
  Opened open(const fs::path& path) const override { return {open_arrays({path})}; }

  std::unique_ptr<TuningTrial> tuning_trial(Device& device, const Scene& scene) const override;

 protected:
  /// What a `size` of auto is in a window. On other devices, or where it is 0, it is the parameter's default.
  struct WindowSizes {
    int64_t emulated = 0;
    int64_t large_gpu = 0;
  };

 private:
  virtual WindowSizes window_sizes() const { return {}; }
  virtual std::unique_ptr<Problem> pose(const Params& params) const = 0;
  /// Sets the sizes that an input's file implies. Throws InputError for a wrong number of dimensions.
  virtual void fit(Params& params, size_t input, const ArrayFile& file,
                   const Assignments& assigned) const = 0;

  InputNames inputs_;
};

/// Far more than fits anywhere, so that the refusal can give the bytes.
constexpr Range kSizeRange{1, 1e15};

/// The sizes, and then the parameters that make up or name the inputs.
std::vector<Parameter> with_input_parameters(std::vector<Parameter> sizes, InputNames inputs);
/// The seed of one input's noise.
uint64_t seed_of(const Params& params, size_t input);
/// The share of an input that is pattern, and not noise.
float pattern_share(const Params& params);

}  // namespace hatviz::compute

// The compute examples' rows of the table, and what those rows share.
#pragma once

#include "app/examples/compute/problem.hpp"
#include "app/examples/tuning.hpp"

namespace hatviz::compute {

const ExampleInfo& vecadd_info();
const ExampleInfo& matmul_info();
const ExampleInfo& dft_info();
const ExampleInfo& fft_info();
const ExampleInfo& attention_info();

const Family& vecadd_family();
const Family& matmul_family();
const Family& dft_family();
const Family& fft_family();
const Family& attention_family();
const Family& family_of(const ExampleInfo& example);

Benchmark bench_vecadd(const BenchmarkRequest& request);
Benchmark bench_matmul(const BenchmarkRequest& request);
Benchmark bench_dft(const BenchmarkRequest& request);
Benchmark bench_fft(const BenchmarkRequest& request);
Benchmark bench_attention(const BenchmarkRequest& request);

/// Far more than fits anywhere, so that the refusal can give the bytes.
constexpr Range kSizeRange{1, 1e15};

/// The sizes, and then the parameters that make up or name the inputs.
std::vector<Parameter> with_input_parameters(std::vector<Parameter> sizes, const Family& family);
/// The seed of one input's noise.
uint64_t seed_of(const Params& params, size_t input);
/// The share of an input that is pattern, and not noise.
float pattern_share(const Params& params);

std::unique_ptr<Example> make_runner(const Family& family, std::span<const KernelVariant> kernels,
                                     Device& device, const KernelVariant& kernel);
void follow_files(const Family& family, Params& params, const Assignments& assigned);
Assignments open_arrays(const Family& family, const std::vector<fs::path>& paths);
const Navigator& still_navigator();

/// Fills in what every compute example does alike.
template <const Family& (*GetFamily)(), std::span<const KernelVariant> (*GetKernels)()>
ExampleInfo complete(ExampleInfo row) {
  row.kernels = GetKernels();
  row.navigator = &still_navigator();
  row.create = [](Device& device, const KernelVariant& kernel) {
    return make_runner(GetFamily(), GetKernels(), device, kernel);
  };
  row.follow = [](Params& params, const Assignments& assigned) {
    follow_files(GetFamily(), params, assigned);
  };
  row.validate = [](const Scene& scene) { pose(GetFamily(), scene.params); };
  row.caveat = [](const Scene& /*scene*/) { return std::string(); };
  row.animates = [](const Params& /*params*/) { return false; };
  row.open_arrays = [](const std::vector<fs::path>& paths) { return open_arrays(GetFamily(), paths); };
  row.tuned_kernel = [](const ExampleInfo& example, const DeviceInfo& device) {
    const Tuning* tuning = stored_tuning(example, device);
    return tuning != nullptr ? tuning->kernel : nullptr;
  };
  row.array_names = [](const Params& params) {
    std::vector<std::string_view> names = GetFamily().inputs;
    names.push_back(GetFamily().pose(params)->output.name);
    return names;
  };
  return row;
}

}  // namespace hatviz::compute

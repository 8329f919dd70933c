#include "app/examples/compute/compute.hpp"

#include <fmt/ranges.h>

#include "app/examples/ladder.hpp"
#include "embedded/kernel_sources.hpp"
#include "support/error.hpp"

namespace hatviz {
namespace compute {
namespace {

/// The picture is a sheet of charts, which the pointer does not move.
class StillNavigator final : public Navigator {
 public:
  Params dragged(const Scene& scene, Point /*offset*/) const override { return scene.params; }
  std::string_view drag_help() const override { return ""; }
  bool zooms() const override { return false; }
  Params zoomed(const Scene& scene, Point /*pointer*/, double /*notches*/) const override {
    return scene.params;
  }
  std::optional<Placement> place(const Scene& /*drawn*/, const Scene& /*wanted*/) const override {
    return std::nullopt;
  }
  std::string name_view(const Params& params) const override { return "Size " + to_text(params["size"]); }
  std::string_view pick_help() const override { return ""; }
  Params picked(const Scene& scene, Point /*pointer*/, const Params* /*origin*/) const override {
    return scene.params;
  }
  std::optional<Preview> preview(const Scene& /*scene*/, Point /*pointer*/) const override {
    return std::nullopt;
  }
};

}  // namespace

const Family& family_of(const ExampleInfo& example) {
  static const std::map<const ExampleInfo*, const Family*> families{{&vecadd_info(), &vecadd_family()},
                                                                    {&matmul_info(), &matmul_family()},
                                                                    {&dft_info(), &dft_family()},
                                                                    {&fft_info(), &fft_family()},
                                                                    {&attention_info(), &attention_family()}};
  return *families.at(&example);
}

const Navigator& still_navigator() {
  static const StillNavigator navigator;
  return navigator;
}

std::vector<Parameter> with_input_parameters(std::vector<Parameter> sizes, const Family& family) {
  using Kind = Parameter::Kind;
  // clang-format off
  sizes.push_back({.name = "noise", .label = "Noise", .group = "Problem", .initial = "0.25", .range = {0, 1}, .slider = {0, 1},
                   .help = "How much of a generated input is random; the rest is a pattern"});
  sizes.push_back({.name = "seed", .kind = Kind::integer, .initial = "1", .range = {0, 0x1p53}, .help = "Which noise"});
  for (const std::string_view name : family.inputs) {
    sizes.push_back({.name = name, .kind = Kind::text, .initial = "",
                     .help = family.inputs.size() == 1 ? "A .npy array or a WAV sound; it may be named without this flag"
                                                       : "A .npy array; all may be named in order, without flags"});
  }
  // clang-format on
  return sizes;
}

uint64_t seed_of(const Params& params, size_t input) {
  return 4 * static_cast<uint64_t>(params.get<int64_t>("seed")) + input;
}

float pattern_share(const Params& params) {
  return static_cast<float>(1 - params.number("noise"));
}

// Remembered parameters come all at once, and then no file is opened: it may be gone.
void follow_files(const Family& family, Params& params, const Assignments& assigned) {
  if (assigned.size() >= params.declared().size()) return;
  for (size_t i = 0; i < family.inputs.size(); ++i) {
    const std::string path = params.get<std::string>(family.inputs[i]);
    if (path.empty()) continue;
    std::error_code error;
    params.set(family.inputs[i], fs::absolute(path, error).string());
    family.fit(params, i, ArrayFile(path), assigned);
    for (const auto& [name, text] : assigned) {
      if (params.find(name)->kind != Parameter::Kind::text) params.set(name, text);
    }
  }
}

Assignments open_arrays(const Family& family, const std::vector<fs::path>& paths) {
  std::error_code error;
  const bool is_dump = paths.size() == 1 && fs::is_directory(paths[0], error);
  if (!is_dump && paths.size() != family.inputs.size()) {
    throw InputError(fmt::format("this example takes {} file{}, for {}, or a folder that --dump wrote",
                                 family.inputs.size(), family.inputs.size() == 1 ? "" : "s",
                                 fmt::join(family.inputs, ", ")));
  }
  Assignments values;
  for (const std::string_view name : family.inputs)
    values.emplace_back(name, is_dump ? paths[0] / fmt::format("{}.npy", name) : paths[values.size()]);
  return values;
}

}  // namespace compute

Excerpt source_of(const KernelVariant& kernel) {
  const std::string_view text = embedded::kernel_sources().at(kernel.file);
  return {text, text.rfind("\n\n", text.find(fmt::format("void {}(", kernel.function))) + 2};
}

}  // namespace hatviz

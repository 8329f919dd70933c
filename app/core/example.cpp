#include "app/core/example.hpp"

#include <fmt/core.h>
#include "app/core/capabilities/ladder.hpp"
#include "app/core/tuning.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz {

Params Example::assign(Params params, const Assignments& values) const {
  for (const auto& [parameter, text] : values) params.set(parameter, text);
  follow(params, values);
  return params;
}

// One value can move another's default, so values are added until they give the result.
Assignments Example::changes(const Params& from, const Params& to) const {
  Assignments values;
  for (size_t known = SIZE_MAX; known != values.size();) {
    known = values.size();
    const Params reached = assign(from, values);
    for (const Parameter& parameter : parameters) {
      if (to.has_effect(parameter) && reached[parameter.name] != to[parameter.name] &&
          !is_assigned(values, parameter.name))
        values.emplace_back(parameter.name, to_text(to[parameter.name]));
    }
  }
  return values;
}

Params Example::overview(const Params& params) const {
  Assignments values = changes(Params(parameters), params);
  std::erase_if(values, [&](const auto& value) { return params.find(value.first)->is_viewpoint; });
  return assign(Params(parameters), values);
}

const KernelVariant* Example::find_kernel(std::string_view kernel_name) const {
  const std::string lower = to_lower(kernel_name);
  if (lower.empty() || lower == "auto" || (lower == "all" && capability<Ladder>() != nullptr)) return nullptr;
  for (const KernelVariant& kernel : kernels) {
    if (to_lower(kernel.name) == lower) return &kernel;
  }
  throw InputError(describe_unknown("kernel", kernel_name, names_of(kernels)));
}

const KernelVariant& Example::fastest_kernel(const DeviceInfo& device) const {
  return fastest_of(kernels, device);
}

const KernelVariant& Example::choose_kernel(std::string_view kernel_name, const DeviceInfo& device) const {
  const KernelVariant* named = find_kernel(kernel_name);
  if (const Tuning* tuning = named == nullptr ? stored_tuning(*this, device) : nullptr)
    named = tuning->kernel;
  if (named == nullptr) return fastest_kernel(device);
  if (named->runs_on(device)) return *named;
  std::vector<const KernelVariant*> usable;
  for (const KernelVariant& kernel : kernels) {
    if (kernel.runs_on(device)) usable.push_back(&kernel);
  }
  throw BackendError(fmt::format("the {0} kernel does not run on {1}: {2}. On {1}, choose from: {3}",
                                 named->name, device.backend, named->obstacle_on(device),
                                 join(names_of(usable), ", ")));
}

}  // namespace hatviz

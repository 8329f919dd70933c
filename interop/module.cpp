#include "interop/module.hpp"

#include <fmt/core.h>

#include <mutex>
#include <stdexcept>

#include "support/error.hpp"

namespace hatviz {
namespace {

std::mutex registry_mutex;
std::vector<const Module*> registry;

}  // namespace

const KernelEntry& Module::entry(std::string_view kernel_name) const {
  for (const KernelEntry& candidate : entries) {
    if (candidate.name == kernel_name) return candidate;
  }
  throw std::logic_error(fmt::format("module {} has no kernel {}", name, kernel_name));
}

void throw_missing_kernel(std::string_view compiler, const ProgramSource& source) {
  throw CompileError(
      compiler, source.name,
      fmt::format("error: there is no kernel '{}' with the documented parameters", source.name));
}

const Module& register_module(const Module& module) {
  const std::lock_guard lock(registry_mutex);
  registry.push_back(&module);
  return module;
}

const Module* module_with_fatbin(const void* fatbin) {
  const std::lock_guard lock(registry_mutex);
  for (const Module* module : registry) {
    if (module->fatbin.data() == fatbin) return module;
  }
  return nullptr;
}

}  // namespace hatviz

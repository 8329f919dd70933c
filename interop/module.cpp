#include "interop/module.hpp"

#include <fmt/core.h>

#include <mutex>
#include <stdexcept>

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

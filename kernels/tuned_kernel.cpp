#include "kernels/tuned_kernel.hpp"

namespace hatviz {

TunedKernel::TunedKernel(Device& device, const Kernel& built, const Knobs& knobs)
    : device_(device), kernel_(built) {
  if (knobs.empty()) {
    device.prepare(*built.module);
    if (device.substitute != nullptr) kernel_ = device.substitute->kernel_for(built);
    return;
  }
  const std::string source =
      device.substitute != nullptr ? device.substitute->source_of(built) : std::string(built.module->source);
  program_ = device.compile({built.entry->name, source_with(source, knobs), built.entry->parameters});
  kernel_ = program_->kernel();
}

// A program must outlive its launches.
TunedKernel::~TunedKernel() {
  try {
    if (program_) device_.finish();
  } catch (const std::exception&) {
    return;  // the device is lost, and the launches with it
  }
}

std::string source_with(std::string_view source, const Knobs& knobs) {
  std::string text;
  for (const auto& [name, value] : knobs) text += "#define " + name + " " + std::to_string(value) + "\n";
  return text.append(source);
}

}  // namespace hatviz

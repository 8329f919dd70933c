// A kernel with its knobs set, which takes compiling its source again with them as macros.
#pragma once

#include "kernels/variant.hpp"

namespace hatviz {

class TunedKernel {
 public:
  /// With no knobs it is the kernel as it was built. Either way it is loaded now, so that no launch has to
  /// wait. Throws as Device::compile().
  TunedKernel(Device& device, const Kernel& built, const Knobs& knobs);
  TunedKernel(const TunedKernel&) = delete;
  TunedKernel& operator=(const TunedKernel&) = delete;
  ~TunedKernel();

  const Kernel& kernel() const { return kernel_; }

 private:
  Device& device_;
  std::unique_ptr<Program> program_;
  Kernel kernel_;
};

/// The source, after a macro for each knob.
std::string source_with(std::string_view source, const Knobs& knobs);

}  // namespace hatviz

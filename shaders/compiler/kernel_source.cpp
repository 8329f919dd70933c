// A whole kernel: the settings of a pass, the library in shaders/runtime, and the emitted shader.
#include <fmt/core.h>

#include <bit>

#include "embedded/shader_derivatives.hpp"
#include "embedded/shader_entry.hpp"
#include "embedded/shader_frame.hpp"
#include "embedded/shader_maths.hpp"
#include "embedded/shader_sampler.hpp"
#include "shaders/compiler/emitter.hpp"
#include "shaders/runtime/frame.h"

namespace hatviz::shade {

int format_of(Slot slot) {
  return slot == kImage ? HV_BYTES : slot == kCubeA ? HV_HALVES : HV_FLOATS;
}

KernelSource emit_kernel(const Pass& pass, const Translation& translation, const KernelOptions& options) {
  const double derivatives = translation.analysis.summaries.at(translation.spirv.entry).derivatives;
  const unsigned tape =
      derivatives == 0 || options.shuffles
          ? 0
          : std::bit_ceil(static_cast<unsigned>(std::min(2 * derivatives, options.for_gpu ? 256.0 : 4096.0)));
  std::string text = fmt::format(
      "#define HV_NAME {}\n#define HV_TARGET {}\n#define HV_GPU {:d}\n#define HV_SHUFFLE {:d}\n#define "
      "HV_TAPE {}\n",
      kSlotNames[pass.slot], pass.keeps_levels ? HV_LEVELS : format_of(pass.slot), options.for_gpu,
      options.shuffles, tape);
  for (size_t i = 0; i < kChannelCount; ++i) {
    const Channel& channel = pass.channels[i];
    text += fmt::format("#define HV_CHANNEL{} {}, {}, {:d}\n", i,
                        channel.source == Channel::Source::pass ? format_of(channel.slot) : HV_BYTES,
                        static_cast<int>(channel.filter), channel.repeats);
  }
  text += fmt::format("\n{}\n{}\n{}\n{}\n// The shader.\n{}\n{}", embedded::shader_frame(),
                      embedded::shader_maths(), embedded::shader_derivatives(), embedded::shader_sampler(),
                      emit_shader(translation, pass.code), embedded::shader_entry());
  return {std::move(text), tape > 0};
}

}  // namespace hatviz::shade

// libFuzzer's entry points. HATVIZ_FUZZ_TARGET names the target; without it, the names are printed.
// If HATVIZ_FUZZ_SEEDS names a folder, the target's seeds are first written there.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "support/error.hpp"
#include "support/text.hpp"
#include "tests/fuzz/targets.hpp"

namespace hatviz::fuzz {
namespace {

FuzzTarget choose_target() {
  const std::vector<FuzzTarget> targets = all_targets();
  const std::string name = environment("HATVIZ_FUZZ_TARGET");
  if (name.empty()) {
    fmt::print("{}\n", join(names_of(targets), "\n"));
    std::exit(kExitDone);
  }
  const auto target = std::find_if(targets.begin(), targets.end(),
                                   [&](const FuzzTarget& known) { return known.name == name; });
  if (target == targets.end()) {
    fmt::print(stderr, "hatviz: {}\n", describe_unknown("target", name, names_of(targets)));
    std::exit(kExitBadInput);
  }
  if (const fs::path folder = environment("HATVIZ_FUZZ_SEEDS"); !folder.empty()) {
    make_folder(folder);
    for (size_t i = 0; i < target->seeds.size(); ++i)
      write_file(folder / fmt::format("seed-{}", i), target->seeds[i]);
  }
  return *target;
}

const FuzzTarget& chosen_target() {
  static const FuzzTarget target = choose_target();
  return target;
}

}  // namespace
}  // namespace hatviz::fuzz

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  hatviz::fuzz::chosen_target();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const hatviz::fuzz::Scratch scratch;
  scratch.accepts(hatviz::fuzz::chosen_target(), {reinterpret_cast<const char*>(data), size});
  return 0;
}

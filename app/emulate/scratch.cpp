#include "app/emulate/scratch.hpp"

#include <csignal>

namespace hatviz::emulate {

Scratch::Printed Scratch::run(const std::vector<std::string>& command) const {
  constexpr size_t kMostLogBytes = 4 << 20;
  const fs::path log = path() / "log";
  // Their messages are searched, so they must be in English.
  const Ending ending = run_in_foreground({command, {"TMPDIR=" + path().string(), "LC_ALL=C"}, log});
  if (ending.was_interrupted) throw Interruption{128 + SIGINT};
  return {ending.status == 0, read_start(log, kMostLogBytes)};
}

}  // namespace hatviz::emulate

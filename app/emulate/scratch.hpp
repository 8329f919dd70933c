// The temporary folder in which a program is built, and the tools that are run there.
#pragma once

#include "app/emulate/foreground.hpp"
#include "support/scratch_folder.hpp"

namespace hatviz::emulate {

/// hatviz was told to stop while a tool ran.
struct Interruption {
  int status;
};

class Scratch : public ScratchFolder {
 public:
  struct Printed {
    bool has_succeeded;
    std::string text;
  };
  /// Throws Interruption, and BackendError if the tool cannot be started.
  Printed run(const std::vector<std::string>& command) const;
};

}  // namespace hatviz::emulate

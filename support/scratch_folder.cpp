#include "support/scratch_folder.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <cstring>

#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz {

ScratchFolder::ScratchFolder() {
  const fs::path named = environment("TMPDIR");
  const fs::path parent = named.empty() ? "/tmp" : fs::absolute(named);
  std::string name = parent / "hatviz-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw InputError(fmt::format("cannot make a folder in {}: {}. Set TMPDIR to another", parent.string(),
                                 std::strerror(errno)));
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code error;
  fs::remove_all(path_, error);
}

}  // namespace hatviz

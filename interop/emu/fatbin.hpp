// The table of contents of a fatbin, and the driver's rule for choosing from it.
#pragma once

#include <string_view>
#include <vector>

namespace hatviz::emu {

struct FatbinImage {
  bool is_ptx;
  int architecture;  ///< as 75 for 7.5

  /// A cubin runs on later minor versions of its own major one; PTX compiles for anything later.
  bool fits(int compute_capability) const {
    return architecture <= compute_capability && (is_ptx || architecture / 10 == compute_capability / 10);
  }
};

/// Empty for anything that is not a fatbin.
std::vector<FatbinImage> list_images(std::string_view fatbin);

}  // namespace hatviz::emu

// How an emulated call or kernel ends badly.
#pragma once

#include <string>

#include "interop/cuda/driver.hpp"

namespace hatviz::emu {

struct Failure {
  CUresult code;
  /// Which rule was broken. Empty for the things that happen to correct programs, such as a full card.
  std::string violation{};
};

inline void require(bool condition, CUresult code, const char* violation) {
  if (!condition) throw Failure{code, violation};
}

}  // namespace hatviz::emu

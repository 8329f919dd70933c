// NumPy's .npy format, version 1.0.
#pragma once

#include "app/examples/example.hpp"

namespace hatviz {

std::string encode_npy(const NamedArray& array);

}  // namespace hatviz

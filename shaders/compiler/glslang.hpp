// The two uses of glslang. Each runs in a process of its own, so that no source can crash or stall hatviz.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "shaders/compiler/listing.hpp"

namespace hatviz::shade {

// `source` is a whole GLSL 4.50 fragment shader whose line numbers are the listing's. Both throw SourceError.
std::string preprocess(const std::string& source, const Listing& listing);
std::vector<uint32_t> compile_to_spirv(const std::string& source, const Listing& listing);

}  // namespace hatviz::shade

// WebGL's rule that an unset variable is zero, written into the source so that every back end obeys it.
// Zeroing in SPIR-V would not do: there a loop's variables are declared once, at the top of the function.
#pragma once

#include "shaders/compiler/listing.hpp"
#include "shaders/compiler/tokens.hpp"

namespace hatviz::shade {

/// Takes preprocessed source. Gives each variable without an initialiser a zero, and zeroes `out` parameters
/// on entry. Returns the statements that zero global arrays and structures, for main() to run. Throws
/// SourceError if they would be too long.
std::string zero_variables(std::vector<Token>& tokens, const Listing& listing);

}  // namespace hatviz::shade

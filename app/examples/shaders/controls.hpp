// The user's own uniforms, with the ranges that their comments give.
#pragma once

#include "app/examples/workbench.hpp"
#include "shaders/compiler/front_end.hpp"

namespace hatviz::shade {

/// `sources` still have their comments.
std::vector<Control> controls_of(const std::vector<Translation>& translations,
                                 const std::vector<std::string>& sources);

}  // namespace hatviz::shade

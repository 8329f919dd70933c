// mandel's parameters, and what they mean to the kernels.
#pragma once

#include "app/examples/example.hpp"
#include "kernels/mandel/view.hpp"

namespace hatviz::mandel {

std::span<const Parameter> parameters();

double pixel_size(const Scene& scene);
/// Settles `auto` limit and precision.
View view_of(const Scene& scene);
Sampling sampling_of(const Params& params);
Look look_of(const Scene& scene);

// See ExampleInfo.
void follow(Params& params, const Assignments& assigned);
void validate(const Scene& scene);
std::string caveat(const Scene& scene);

}  // namespace hatviz::mandel

// The part of a report that only the compute examples have.
#pragma once

#include "app/cli/report.hpp"
#include "app/io/json.hpp"

namespace hatviz {

/// The comparison with the sequential version, and for several kernels their table.
void print_ladder(std::FILE* out, const Report& report);
/// Adds the same to the report's `result`.
void add_ladder(Json& result, const Report& report);

}  // namespace hatviz

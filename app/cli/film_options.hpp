// What the options for sequences, posters and shards mean, once the example and its parameters are known.
#pragma once

#include "app/cli/options.hpp"

namespace hatviz {

/// "I/N", or "slurm" for the variables of a job array. Throws InputError.
Shard parse_shard(const std::string& text);

/// Adds the state of --to, carries the flags into every keyframe, and decides whether the picture is a
/// poster. `opened` is the first state before the flags. Throws InputError.
void settle_film(Options& options, const Params& opened);

}  // namespace hatviz

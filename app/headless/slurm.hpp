// hatviz slurm: a script for sbatch that shares a headless run among the tasks of a job array.
#pragma once

#include "app/cli/options.hpp"

namespace hatviz {

/// `arguments` are those that gave the options. Returns the exit status.
int print_slurm_script(const Options& options, const std::vector<std::string>& arguments);

}  // namespace hatviz

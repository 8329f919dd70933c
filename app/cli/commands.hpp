// The subcommands that only print. Each returns the exit status.
#pragma once

#include "app/cli/options.hpp"

namespace hatviz {

int print_help(const Options& options);
int print_hat_help();
int print_version();
int print_completion(const Options& options);
int print_manual();
int list_examples(const Options& options);
int list_devices(const Options& options);
int run_benchmarks(const Options& options);
int compare_benchmarks(const Options& options);
int compile_code(const Options& options);

}  // namespace hatviz

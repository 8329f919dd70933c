// The options that every example shares: one row gives the flag, its help line and its effect.
#pragma once

#include "app/cli/options.hpp"

namespace hatviz {

struct CommonOption {
  std::string_view name;
  std::string_view value_name;  ///< empty for a flag
  std::string_view help;
  void (*apply)(Options& options, const std::string& text);
};

std::span<const CommonOption> common_options();

/// A word of HAT=.
struct HatWord {
  std::string_view name;
  std::string_view help;
  void (*apply)(Options& options, const std::string& argument);
};

std::span<const HatWord> hat_words();

/// Throws InputError, or BackendError for one that no example can run on.
std::string parse_backend(std::string_view text);

uint64_t parse_seed(const std::string& text);

}  // namespace hatviz

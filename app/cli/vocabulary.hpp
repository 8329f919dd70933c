// The words of the command line as a reader needs them: for --help, the man page and the shells' completions.
#pragma once

#include "app/cli/option_table.hpp"

namespace hatviz {

struct CommandWord {
  std::string_view name;
  Command command;
  /// As in a synopsis. Completion offers examples for EXAMPLE, files for other capitals, and else these
  /// words.
  std::string_view operands;
  std::string_view help;
};

std::span<const CommandWord> command_words();
/// Null if there is none.
const CommandWord* find_command(std::string_view name);

/// A common option or an example's parameter.
struct Flag {
  std::string_view name;
  std::string_view value_name;  ///< empty for a switch
  std::string help;
  std::vector<std::string> choices{};
  bool takes_files = false;
  bool takes_folders = false;
};

Flag flag_of(const CommonOption& option);
Flag flag_of(const ExampleInfo& example, const Parameter& parameter);

/// The names that stand in for a FILE.
std::vector<std::string> gallery_of(const ExampleInfo& example);

/// The text with `value` wherever it has @NAME@.
std::string fill_in(std::string text, std::string_view name, std::string_view value);

}  // namespace hatviz

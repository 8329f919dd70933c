#include "app/cli/vocabulary.hpp"

#include <fmt/core.h>

namespace hatviz {
namespace {

Flag with_paths(Flag flag) {
  const auto mentions = [&](std::string_view word) {
    return flag.value_name.find(word) != std::string::npos;
  };
  flag.takes_files |= mentions("FILE") || mentions("PATH");
  flag.takes_folders = mentions("DIR");
  return flag;
}

}  // namespace

std::span<const CommandWord> command_words() {
  // clang-format off
  static const std::vector<CommandWord> table{
      {"list", Command::list, "", "List the examples, their kernels and where each runs"},
      {"devices", Command::devices, "", "List what it can run on here, and why not on the rest"},
      {"doctor", Command::doctor, "", "Examine this machine, and say how to fix it"},
      {"selftest", Command::selftest, "[EXAMPLE...]", "Compare every kernel with its sequential reference"},
      {"tune", Command::tune, "[EXAMPLE...]", "Search for the fastest kernels on this device"},
      {"bench", Command::bench, "[EXAMPLE...] [FILE...]", "Measure the kernels"},
      {"compare", Command::compare, "OLD.json NEW.json", "Say what changed between two benchmarks"},
      {"compile", Command::compile, "SHADER", "Compile a shader with NVRTC; needs no GPU"},
      {"slurm", Command::slurm, "[EXAMPLE] [FILE]", "Print an sbatch script that shares a headless run"},
      {"completion", Command::completion, "bash|zsh", "Print a shell's completion script"},
      {"manual", Command::manual, "", "Print the man page, in roff"},
      {"help", Command::help, "[EXAMPLE]", "List the options, and an example's parameters"},
  };
  // clang-format on
  return table;
}

const CommandWord* find_command(std::string_view name) {
  for (const CommandWord& word : command_words()) {
    if (word.name == name) return &word;
  }
  return nullptr;
}

Flag flag_of(const CommonOption& option) {
  Flag flag{option.name, option.value_name, std::string(option.help)};
  if (option.name == "backend") {
    flag.choices = names_of(backends());
    flag.choices.emplace_back("auto");
  } else if (option.name == "present") {
    for (const auto choice : {PresentChoice::automatic, PresentChoice::interop, PresentChoice::copy})
      flag.choices.emplace_back(to_string(choice));
  } else if (option.name == "format") {
    flag.choices = {"text", "markdown"};
  } else if (option.name == "bit-depth") {
    flag.choices = {"8", "16"};
  }
  return with_paths(std::move(flag));
}

Flag flag_of(const ExampleInfo& example, const Parameter& parameter) {
  using Kind = Parameter::Kind;
  Flag flag{parameter.name, "", std::string(parameter.help), parameter.choices,
            !parameter.extensions.empty()};
  if (parameter.takes_auto) flag.choices.emplace_back("auto");
  if (parameter.kind == Kind::text) {
    flag.value_name = parameter.form;
    if (example.has_workbench() && parameter.name == "shader") flag.choices = gallery_of(example);
  } else if (parameter.kind != Kind::boolean) {
    const bool is_whole = parameter.kind == Kind::integer || parameter.kind == Kind::size;
    flag.value_name = parameter.kind == Kind::choice ? "NAME" : is_whole ? "N" : "X";
    flag.help += fmt::format(" ({}{}{}; default {})", parameter.describe_values(),
                             parameter.unit.empty() ? "" : " ", parameter.unit, parameter.initial);
  }
  return with_paths(std::move(flag));
}

std::vector<std::string> gallery_of(const ExampleInfo& example) {
  std::vector<std::string> names;
  for (const Place& place : example.places) {
    if (!place.thumbnail.empty()) names.push_back(place.values.front().second);
  }
  return names;
}

std::string fill_in(std::string text, std::string_view name, std::string_view value) {
  const std::string mark = fmt::format("@{}@", name);
  for (size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at + value.size()))
    text.replace(at, mark.size(), value);
  return text;
}

}  // namespace hatviz

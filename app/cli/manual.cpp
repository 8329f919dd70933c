// hatviz manual: puts the tables of the command line into the man page in assets/.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "app/cli/commands.hpp"
#include "app/cli/vocabulary.hpp"
#include "embedded/manual_template.hpp"
#include "support/error.hpp"

namespace hatviz {
namespace {

/// A line that roff takes as text, whatever it starts with.
std::string roff_text(std::string_view text) {
  std::string line = "\\&";
  for (const char letter : text) {
    line += letter == '\\'   ? "\\e"
            : letter == '-'  ? "\\-"
            : letter == '\'' ? "\\(aq"
                             : std::string(1, letter);
  }
  return line;
}

std::string roff_entry(std::string_view term, std::string_view operands, std::string_view text) {
  return fmt::format(".TP\n\\fB{}\\fR{}\n{}.\n", roff_text(term),
                     operands.empty() ? "" : fmt::format(" \\fI{}\\fR", roff_text(operands)),
                     roff_text(text));
}

std::string roff_entry(const Flag& flag) {
  return roff_entry(fmt::format("--{}", flag.name), flag.value_name, flag.help);
}

std::string roff_section(const ExampleInfo& example) {
  std::string heading(example.name);
  std::transform(heading.begin(), heading.end(), heading.begin(),
                 [](unsigned char c) { return std::toupper(c); });
  std::string section =
      fmt::format(".SH {}\n{}: {}.\n", heading, roff_text(example.title), roff_text(example.summary));
  if (!example.alias.empty()) section += fmt::format("It is also called \\fB{}\\fR.\n", example.alias);
  if (const auto gallery = gallery_of(example); !gallery.empty())
    section += fmt::format("In place of a file it takes: {}.\n", roff_text(join(gallery, ", ")));
  for (const Parameter& parameter : example.parameters) section += roff_entry(flag_of(example, parameter));
  section += ".SS Kernels\n";
  for (const KernelVariant& kernel : example.kernels) section += roff_entry(kernel.name, "", kernel.summary);
  return section;
}

}  // namespace

int print_manual() {
  std::string page = fill_in(std::string(embedded::manual_template()), "VERSION", HATVIZ_VERSION);
  const auto fill = [&](std::string_view name, const auto& table, const auto& describe) {
    std::string text;
    for (const auto& row : table) text += describe(row);
    page = fill_in(page, name, trim(text));
  };
  fill("EXAMPLES", examples(),
       [](const ExampleInfo* example) { return roff_entry(example->name, "", example->summary); });
  fill("COMMANDS", command_words(),
       [](const CommandWord& word) { return roff_entry(word.name, word.operands, word.help); });
  fill("OPTIONS", common_options(), [](const CommonOption& option) { return roff_entry(flag_of(option)); });
  fill("SECTIONS", examples(), [](const ExampleInfo* example) { return roff_section(*example); });
  fill("HAT", hat_words(), [](const HatWord& word) { return roff_entry(word.name, "", word.help); });
  fmt::print("{}", page);
  return kExitDone;
}

}  // namespace hatviz

#include "app/cli/vocabulary.hpp"

#include <fmt/core.h>

namespace hatviz {

Option option_of(const Example& example, const Parameter& parameter) {
  using Kind = Parameter::Kind;
  Option option{.name = parameter.name,
                .help = std::string(parameter.help),
                .choices = parameter.choices,
                .offers_files = !parameter.extensions.empty()};
  if (parameter.takes_auto) option.choices.emplace_back("auto");
  if (parameter.kind == Kind::text) {
    option.value_name = parameter.form;
    if (parameter.names_gallery) option.choices = gallery_of(example);
  } else if (parameter.kind != Kind::boolean) {
    const bool is_whole = parameter.kind == Kind::integer || parameter.kind == Kind::size;
    option.value_name = parameter.kind == Kind::choice ? "NAME" : is_whole ? "N" : "X";
    option.help += fmt::format(" ({}{}{}; default {})", parameter.describe_values(),
                               parameter.unit.empty() ? "" : " ", parameter.unit, parameter.initial);
  }
  return option;
}

std::vector<std::string> gallery_of(const Example& example) {
  std::vector<std::string> names;
  const Params defaults(example.parameters);
  for (const Place& place : example.places) {
    for (const auto& [name, value] : place.values) {
      if (defaults.find(name)->names_gallery) names.push_back(value);
    }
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

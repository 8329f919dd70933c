#include "app/cli/option.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz {

int64_t parse_whole(std::string_view name, const std::string& text, Range range) {
  return std::get<int64_t>(
      Parameter{.name = name, .kind = Parameter::Kind::integer, .range = range}.parse(text));
}

double parse_number(std::string_view name, const std::string& text, Range range) {
  return std::get<double>(Parameter{.name = name, .range = range}.parse(text));
}

std::string parse_file_name(std::string_view name, const std::string& text) {
  if (text.empty() || text.starts_with("--"))
    throw InputError(fmt::format("--{} needs a name, not {}", name, quote(text)));
  return text;
}

bool parse_switch(std::string_view name, const std::string& text) {
  return std::get<bool>(Parameter{.name = name, .kind = Parameter::Kind::boolean}.parse(text));
}

const Option* find_option(std::span<const Option> options, std::string_view name) {
  const auto found = std::ranges::find(options, name, &Option::name);
  return found != options.end() ? &*found : nullptr;
}

}  // namespace hatviz

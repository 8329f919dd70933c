// An option of the command line: its name, its line of help, and the part of a request that it sets.
#pragma once

#include <functional>

#include "app/core/parameter.hpp"

namespace hatviz {

struct Option {
  std::string_view name;        ///< without its dashes
  std::string_view value_name;  ///< empty for a switch; completion offers files for FILE, and folders for DIR
  std::string help;
  /// Throws InputError for a bad value. Null in an option that is only described.
  std::function<void(const std::string& text)> set{};
  std::vector<std::string> choices{};  ///< for completion
  bool offers_files = false;           ///< likewise, whatever `value_name` says
  bool is_repeated = false;            ///< every value counts, and not only the last
  char letter = '\0';                  ///< of a short form, such as -I
};

// Each of these throws InputError, which names the option and what it takes.
int64_t parse_whole(std::string_view name, const std::string& text, Range range);
double parse_number(std::string_view name, const std::string& text, Range range);
bool parse_switch(std::string_view name, const std::string& text);
std::string parse_file_name(std::string_view name, const std::string& text);

// Each of these refers to its target, which may be a std::optional.
template <class Target>
Option switch_option(std::string_view name, std::string help, Target& target) {
  return {name, "", std::move(help),
          [name, &target](const std::string& text) { target = parse_switch(name, text); }};
}

template <class Target>
Option count_option(std::string_view name, std::string help, Target& target, Range range) {
  return {name, "N", std::move(help), [name, range, &target](const std::string& text) {
            target = static_cast<int>(parse_whole(name, text, range));
          }};
}

template <class Target>
Option number_option(std::string_view name, std::string_view value_name, std::string help, Target& target,
                     Range range) {
  return {name, value_name, std::move(help),
          [name, range, &target](const std::string& text) { target = parse_number(name, text, range); }};
}

template <class Target>
Option path_option(std::string_view name, std::string_view value_name, std::string help, Target& target) {
  return {name, value_name, std::move(help),
          [name, &target](const std::string& text) { target = parse_file_name(name, text); }};
}

/// Null if none has that name.
const Option* find_option(std::span<const Option> options, std::string_view name);

}  // namespace hatviz

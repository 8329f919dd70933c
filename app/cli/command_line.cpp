#include "app/cli/command_line.hpp"

#include <fmt/core.h>

#include "support/files.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

/// "hatviz" if that finds this program; otherwise its path, as after tools/run.
std::string program_name() {
  std::error_code error;
  const fs::path self = fs::read_symlink("/proc/self/exe", error);
  for (const std::string& folder : split(environment("PATH"), ':')) {
    if (fs::equivalent(fs::path(folder) / "hatviz", self, error)) return "hatviz";
  }
  return fs::exists(self, error) ? self.string() : "hatviz";
}

}  // namespace

std::vector<std::string> arguments_for(const ExampleInfo& example, const Scene& scene) {
  // One flag can move another's default, so add flags until they give the scene.
  Assignments values;
  for (size_t round = 0; round < example.parameters.size(); ++round) {
    const Params reached = example.assign(Params(example.parameters), values);
    const size_t before = values.size();
    for (const Parameter& parameter : example.parameters) {
      const Value& wanted = scene.params[parameter.name];
      if (scene.params.has_effect(parameter) && reached[parameter.name] != wanted) {
        values.emplace_back(parameter.name, to_text(wanted));
      }
    }
    if (values.size() == before) break;
  }
  std::vector<std::string> arguments{std::string(example.name),
                                     fmt::format("--resolution={}x{}", scene.size.width, scene.size.height)};
  for (const auto& [name, text] : values) arguments.push_back(fmt::format("--{}={}", name, text));
  if (example.animates(scene.params)) arguments.push_back(fmt::format("--time={}", scene.time));
  return arguments;
}

std::string command_for(const ExampleInfo& example, const Scene& scene) {
  std::string line = shell_word(program_name()) + " --headless";
  for (const std::string& argument : arguments_for(example, scene)) line += " " + shell_word(argument);
  return line;
}

}  // namespace hatviz

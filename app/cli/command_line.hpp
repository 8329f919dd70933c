// The way back from a view to the command that renders it.
#pragma once

#include "app/examples/example.hpp"

namespace hatviz {

/// The arguments, from "--headless" on, that give this scene.
std::vector<std::string> arguments_for(const ExampleInfo& example, const Scene& scene);
/// The same as one line for a shell, with this program's name or path in front.
std::string command_for(const ExampleInfo& example, const Scene& scene);

}  // namespace hatviz

// The way back from a view to the command that renders it.
#pragma once

#include "app/jobs/render_job.hpp"

namespace hatviz {

/// "hatviz" if that finds this program; otherwise its path, as after tools/run.
std::string program_name();
/// The example's name and the options that give this scene.
std::vector<std::string> arguments_for(const Example& example, const Scene& scene);
/// The words that make this headless job. If it has an input file, that holds its states.
std::vector<std::string> arguments_for(const RenderJob& job);
/// The line for a shell, with this program's name or path in front.
std::string command_line(const std::vector<std::string>& arguments);
/// The line that renders the scene headless.
std::string command_for(const Example& example, const Scene& scene);

}  // namespace hatviz

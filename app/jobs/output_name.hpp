// The --output pattern: %d or %0Nd is the frame's number, %% before one of those is a %, and any other % is
// itself.
#pragma once

#include <string>
#include <string_view>

#include "support/files.hpp"

namespace hatviz {

std::string output_name(std::string_view pattern, int frame);
/// The pattern that gives this name for every frame.
std::string literal_pattern(std::string_view name);
bool numbers_frames(std::string_view pattern);
/// Whether one of that many frames would be written to the file.
bool names_file(std::string_view pattern, int frames, const fs::path& file);

}  // namespace hatviz

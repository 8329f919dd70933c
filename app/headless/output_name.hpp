// The --output pattern: %d or %0Nd is the frame's number, and any other % is itself.
#pragma once

#include <string>
#include <string_view>

namespace hatviz {

std::string output_name(std::string_view pattern, int frame);
bool numbers_frames(std::string_view pattern);

}  // namespace hatviz

#include "app/jobs/output_name.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace hatviz {

std::string output_name(std::string_view pattern, int frame) {
  constexpr size_t kLongestWidth = 3;  // as in 012
  std::string name;
  while (!pattern.empty()) {
    const size_t signs = std::min(pattern.find_first_not_of('%'), pattern.size());
    const size_t end = signs > 0 ? pattern.find_first_not_of("0123456789", signs) : std::string_view::npos;
    if (end != std::string_view::npos && pattern[end] == 'd') {
      const std::string_view width = pattern.substr(signs, end - signs);
      if (width.empty() || (width.starts_with('0') && width.size() > 1 && width.size() <= kLongestWidth)) {
        name.append(signs / 2, '%');
        name += signs % 2 == 0 ? fmt::format("{}d", width)
                               : fmt::format("{:0{}}", frame, parse_integer(width).value_or(1));
        pattern.remove_prefix(end + 1);
        continue;
      }
    }
    name += pattern.front();
    pattern.remove_prefix(1);
  }
  return name;
}

std::string literal_pattern(std::string_view name) {
  std::string pattern;
  for (size_t i = 0; i < name.size(); ++i) {
    const size_t digits = std::min(name.find_first_not_of('%', i), name.size());
    const std::string_view rest =
        name.substr(digits, name.find_first_not_of("0123456789", digits) - digits + 1);
    pattern.append(name[i] == '%' && numbers_frames("%" + std::string(rest)) ? 2 : 1, name[i]);
  }
  return pattern;
}

// Only a number that stands in the file's path can be the frame's.
bool names_file(std::string_view pattern, int frames, const fs::path& file) {
  const std::string path = file.string();
  for (size_t start = 0; start < path.size(); ++start) {
    int64_t frame = 0;
    for (size_t at = start; at < path.size() && path[at] >= '0' && path[at] <= '9'; ++at) {
      frame = 10 * frame + (path[at] - '0');
      if (frame >= frames) break;
      if (same_file(output_name(pattern, static_cast<int>(frame)), file)) return true;
    }
  }
  return same_file(output_name(pattern, 0), file);
}

bool numbers_frames(std::string_view pattern) {
  return output_name(pattern, 0) != output_name(pattern, 1);
}

}  // namespace hatviz

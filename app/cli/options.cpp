#include "app/cli/options.hpp"

#include "app/io/video.hpp"

namespace hatviz {

Scene Options::scene() const {
  return {.params = params,
          .size = resolution.value_or(file_resolution.value_or(kDefaultResolution)),
          .time = time,
          .fps = fps,
          .wants_levels = bit_depth > 8 || to_lower(output).ends_with(".exr"),
          .trusts_source = trusts_source};
}

bool Options::is_batch() const {
  return example->takes_photos() && headless && !ui && keyframes.empty();
}

bool Options::writes_video() const {
  return has_video_extension(output);
}

}  // namespace hatviz

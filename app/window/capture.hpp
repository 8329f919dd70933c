// --ui: the whole window, drawn offscreen.
#pragma once

#include "app/cli/options.hpp"
#include "app/io/image.hpp"

namespace hatviz {

/// Needs a current GL context. It shows the default panels, whatever the user's window remembers.
Image capture_window(const Options& options, const Scene& scene);

}  // namespace hatviz

// Renders without a window: times the runs, checks them, and writes the pictures, arrays and report.
#pragma once

#include <functional>

#include "app/cli/options.hpp"
#include "app/io/image.hpp"

namespace hatviz {

/// Throws InputError now for whatever could not be written afterwards.
void require_outputs_writable(const Options& options);

struct HeadlessSetting {
  /// A window's GL context is current: pixels take the route that they take on screen.
  bool has_gl_context = false;
  /// For --ui: a picture of the whole window at this scene.
  std::function<Image(const Options&, const Scene&)> capture_window{};
};

/// Returns the exit status.
int run_headless(const Options& options, const HeadlessSetting& setting);

}  // namespace hatviz

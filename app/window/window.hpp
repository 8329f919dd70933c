// The window's life, from opening to closing.
#pragma once

#include "app/cli/options.hpp"
#include "app/window/platform/desktop_window.hpp"

namespace hatviz {

/// Is given the options that describe the closing window, whose GL context is still current. Returns an exit
/// status.
using Epilogue = std::function<int(const Options&)>;

/// Returns the exit status. A Desktop without a problem must exist.
int run_window(const Options& options, const Epilogue& epilogue);

}  // namespace hatviz

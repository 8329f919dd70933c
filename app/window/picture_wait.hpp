// What the picture is waiting for, and how the user gets out of that.
#pragma once

#include "app/window/extension.hpp"

namespace hatviz {

/// Nothing while the wait is too short to notice.
std::optional<Wait> picture_wait(Gui& gui, Engine& engine, Session& session);

}  // namespace hatviz

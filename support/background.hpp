// Work that cannot be interrupted, such as a driver's compiler, and that nothing may wait for.
#pragma once

#include <functional>

namespace hatviz {

/// On a detached thread. The work owns all that it uses, and does not throw.
void run_in_background(std::function<void()> work);

/// While this is true the process must end with _Exit(): static destructors would run under that work.
bool is_background_busy();

}  // namespace hatviz

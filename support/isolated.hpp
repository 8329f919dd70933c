// Runs a function in a process of its own, for a library that input can crash or keep busy for ever.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace hatviz {

/// The function's result; nothing if it crashed, or took more than that much processor time. It runs in a
/// fork, so it must not throw, or need a lock that another thread may hold.
std::optional<std::string> run_isolated(const std::function<std::string()>& function, int cpu_seconds);

/// False in a build with a sanitizer, whose allocator may be locked at a fork. The function is then called
/// directly.
bool can_isolate();

}  // namespace hatviz

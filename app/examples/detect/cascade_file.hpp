// Finding and reading OpenCV's cascade files, in the new XML layout and the old.
#pragma once

#include <memory>
#include <string>

#include "kernels/detect/cascade.hpp"

namespace hatviz::detect {

constexpr std::string_view kDefaultCascade = "frontalface_default";

/// The short names of those that are installed, and the default, which is built in.
std::vector<std::string> cascade_names();
/// The short name, or else the absolute path. Throws InputError.
std::string resolve_cascade(const std::string& name_or_path);
/// The last one is kept until its file changes. Throws InputError.
std::shared_ptr<const Cascade> load_cascade(const std::string& name_or_path);
/// `name` is for messages. Throws InputError with the element and its line.
Cascade parse_cascade(std::string_view bytes, const std::string& name);

}  // namespace hatviz::detect

// The readers of the two ways in which a shader's passes are stored.
#pragma once

#include "app/examples/shaders/channels.hpp"

namespace hatviz::shade {

struct PassSource {
  Slot slot = kImage;
  Listing code{};
  std::array<std::optional<Binding>, kChannelCount> bindings{};
};

// Each gives the passes in the order in which they run, and throws InputError.
/// Shadertoy's JSON, in any of its shapes.
std::vector<PassSource> read_export(const Request& request, Document& document);
/// One file, or a folder with a file for each pass, on disk or in the gallery.
std::vector<PassSource> read_files(const Request& request, Document& document);

/// The gallery's file or folder of that name; empty if there is none.
std::string find_in_gallery(std::string_view name);

}  // namespace hatviz::shade

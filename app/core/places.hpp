// The examples' data: the files under assets/examples, which are compiled into the program.
#pragma once

#include "app/core/example.hpp"

namespace hatviz {

/// The bytes of a file, by its path under assets/examples: "mandel/palettes.json". Throws std::out_of_range
/// if there is none.
std::string_view example_asset(std::string_view path);
bool has_example_asset(std::string_view path);

/// The places in assets/examples/<example>/places.json, or none if there is no such file. The file is a list:
///
///     [{"title": "Dunes at dusk", "parameters": {"shader": "dunes"}}]
///
/// Values are strings, as on the command line, and are assigned in order. That place's thumbnail is
/// thumbnails/dunes-at-dusk.jpg, which tools/gallery renders. The first place's is also the example's.
std::span<const Place> places_of(std::string_view example);

}  // namespace hatviz

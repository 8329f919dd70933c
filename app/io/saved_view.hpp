// A view as it is stored: in a bookmark, inside a PNG, and as part of the JSON report.
#pragma once

#include "app/examples/example.hpp"
#include "support/files.hpp"

namespace hatviz {

constexpr int kLargestSide = 32768;
constexpr size_t kMostPixels = size_t{1} << 28;
constexpr double kLatestTime = 1e9;

/// "1280x720". Throws InputError with the range; `what` names the source in it.
Size parse_resolution(std::string_view text, std::string_view what);

struct SavedView {
  const ExampleInfo* example;
  Params params;
  std::optional<Size> resolution{};
  double time = 0;
  std::string title{};
  std::string warning{};  ///< about the file that it came from; never stored
};

std::string to_text(const SavedView& view);
/// From that text, a report, or a PNG. Throws InputError.
SavedView parse_view(std::string_view bytes);
/// Throws InputError, naming the file.
SavedView load_view(const fs::path& path);
/// A saved view, or else the data of an example: of `wanted`, if that is not null. Throws InputError.
SavedView open_document(const fs::path& path, const ExampleInfo* wanted);
/// By its first bytes: a PNG, or JSON.
bool looks_like_view(const fs::path& path);

}  // namespace hatviz

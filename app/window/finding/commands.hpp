// What the palette can find, and in which order it offers it.
#pragma once

#include "app/window/finding/fuzzy.hpp"
#include "app/window/finding/sections.hpp"

namespace hatviz::finding {

struct PaletteCommand {
  std::string_view kind;  ///< "Action"
  std::string title;
  std::string detail{};
  std::string_view name{};    ///< its word on the command line, such as "max-iter"
  std::string other_words{};  ///< that it is found by
  std::string keys{};
  ThumbnailSource picture{};
  const Example* example = nullptr;  ///< that must be on show before it runs
  bool is_elsewhere = false;         ///< it belongs to an example that is not on show, and so ranks lower
  std::function<void()> run{};
};

struct FoundCommand {
  PaletteCommand command;
  Match match;
};

/// The commands refer to the parts.
std::vector<PaletteCommand> all_commands(const WindowParts& parts,
                                         const std::vector<GallerySection>& sections);

/// Those that fit, best first. A query such as "zoom 1e10" also gives commands that set the value.
std::vector<FoundCommand> find_commands(std::string_view query, std::span<const PaletteCommand> commands,
                                        Session& session);

}  // namespace hatviz::finding

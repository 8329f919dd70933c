// Pictures with a line of text, in rows under headings, for the pointer and the arrow keys. Only the cards
// that can be seen are made, so there may be any number.
#pragma once

#include <span>

#include "app/window/finding/search_field.hpp"
#include "app/window/finding/thumbnails.hpp"

namespace hatviz::finding {

struct CardFace {
  std::string mark;
  std::string title;
  std::string detail{};
  ThumbnailSource thumbnail{};
  bool is_current = false;
  std::string_view remove_help{};  ///< empty unless it can be removed
};

struct CardGroup {
  std::string_view title;  ///< may be empty
  size_t count;
  int detail_lines = 0;
  std::string_view note{};  ///< beside the title
};

class CardGrid {
 public:
  /// Cards are numbered through all the groups.
  using FaceOf = std::function<CardFace(size_t card)>;
  struct Choice {
    size_t card;
    bool removes;
  };

  /// `card_width` is the least, at a scale of 1.
  explicit CardGrid(float card_width) : card_width_(card_width) {}

  /// Scrolls to the top, and then as far as the selection needs.
  void restart(std::optional<size_t> selected);
  /// Without scrolling, for when the cards have been numbered anew.
  void select(std::optional<size_t> card) { selected_ = card; }
  std::optional<size_t> selected() const { return selected_; }
  void scroll_to_group(size_t group) { wanted_group_ = group; }
  /// The one at the top of the view.
  size_t top_group() const { return top_group_; }

  /// Whether a GLFW key is the grid's, and not that of the field above it.
  bool takes(int key, const SearchField& field) const;
  /// `key` is one that it takes, or 0.
  std::optional<Choice> draw(Gui& gui, Thumbnails& thumbnails, ImVec2 size, std::span<const CardGroup> groups,
                             const FaceOf& face_of, int key);

 private:
  float card_width_;
  std::optional<size_t> selected_;
  std::optional<size_t> wanted_group_;
  size_t top_group_ = 0;
  bool shows_selection_ = false;
};

}  // namespace hatviz::finding

// A file browser inside the window, which works on any desktop and on none.
#pragma once

#include <optional>
#include <vector>

#include "app/window/finding/card_grid.hpp"

namespace hatviz::finding {

class FileDialog {
 public:
  explicit FileDialog(std::function<void()> wake) : wake_(std::move(wake)) {}

  void show();
  void hide() { is_open_ = false; }
  bool is_open() const { return is_open_; }
  /// `key` is the GLFW key that went down in this frame, or 0. Gives the file or the folder to open.
  std::optional<fs::path> draw(Gui& gui, Thumbnails& thumbnails, int key);

 private:
  struct Item {
    bool is_file;
    std::string lower_name;
    std::string name;

    auto operator<=>(const Item&) const = default;
  };
  struct Listing {
    std::vector<Item> items;  ///< folders first
    std::string problem;
  };

  static Listing list(const fs::path& folder);
  void enter(const fs::path& folder);
  void filter();
  CardFace face_of(const Item& item) const;
  /// Gives the folder that was clicked.
  std::optional<fs::path> draw_path(Gui& gui) const;
  /// Returns whether the user wants the folder itself.
  bool draw_footer(Gui& gui) const;
  std::optional<fs::path> typed_choice();

  std::function<void()> wake_;
  bool is_open_ = false;
  fs::path folder_;
  BackgroundResult<Listing> reading_;
  Stopwatch since_entering_;
  Listing listing_;
  std::vector<const Item*> cards_;  ///< those that the filter leaves
  SearchField field_;
  CardGrid grid_{132};
};

}  // namespace hatviz::finding

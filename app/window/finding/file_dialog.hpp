// A file browser inside the window, which works on any desktop and on none.
#pragma once

#include <optional>
#include <vector>

#include "app/window/gui/gui.hpp"
#include "support/files.hpp"

namespace hatviz {

class FileDialog {
 public:
  void show();
  void hide() { is_open_ = false; }
  bool is_open() const { return is_open_; }
  /// Gives the file that was chosen.
  std::optional<fs::path> draw(Gui& gui);

 private:
  struct Item {
    bool is_file;
    std::string name;
  };

  void enter(const fs::path& folder);
  std::optional<fs::path> draw_items(Gui& gui);

  bool is_open_ = false;
  bool wants_focus_ = false;
  fs::path folder_;
  std::vector<Item> items_;
  std::string remark_;
};

}  // namespace hatviz

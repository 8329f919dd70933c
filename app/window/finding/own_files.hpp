// The user's recent files and presets, as the gallery lists them. The disk is read and written on other
// threads.
#pragma once

#include <atomic>

#include "app/documents/recent_files.hpp"
#include "app/documents/thumbnail_store.hpp"
#include "app/window/background_writer.hpp"
#include "app/window/finding/background_result.hpp"

namespace hatviz::finding {

class OwnFiles {
 public:
  struct Listed {
    RecentFile file;
    std::string title;
    fs::path picture;  ///< the file whose thumbnail it has: itself, or a folder's first photo
  };
  struct Lists {
    std::vector<Listed> recent;   ///< those that still exist
    std::vector<Listed> presets;  ///< in the folder that the window saves to
  };

  /// With no `config` folder, nothing is kept.
  OwnFiles(const fs::path& config, BackgroundWriter& writer, std::function<void()> wake);

  const Lists& lists() const { return lists_; }
  const ThumbnailStore& thumbnails() const { return thumbnails_; }
  /// Starts to read the lists.
  void reload();
  /// Whether they have just been read. They are read again after each change.
  bool take_news();

  void remember(const RecentFile& file);
  /// With its thumbnail.
  void forget(const fs::path& path);
  /// Forgets the photos, those in the folders among them, and the folders that hold them.
  void forget_photos(std::vector<fs::path> inputs);
  void keep_thumbnail(std::string key, Image picture);
  void remove_thumbnail(std::string key);

 private:
  void write(std::function<void()> change);

  RecentFolder recent_;
  ThumbnailStore thumbnails_;
  BackgroundWriter& writer_;
  std::function<void()> wake_;
  Lists lists_;
  BackgroundResult<Lists> reading_;
  /// Shared with the writer, which outlives this.
  std::shared_ptr<std::atomic<bool>> has_changed_ = std::make_shared<std::atomic<bool>>(false);
  bool is_wanted_ = false;
};

}  // namespace hatviz::finding

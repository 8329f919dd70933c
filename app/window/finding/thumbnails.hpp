// The thumbnails that are on screen. Built-in ones appear at once. The rest are read on other threads, and
// only while they are asked for.
#pragma once

#include <array>
#include <map>

#include "app/documents/thumbnail_store.hpp"
#include "app/window/finding/background_result.hpp"
#include "app/window/gui/icons.hpp"

namespace hatviz::finding {

struct ThumbnailSource {
  std::string_view built_in{};  ///< a JPEG; if there is a key or a file too, it stands in for theirs
  std::string key{};            ///< in the ThumbnailStore
  fs::path file{};              ///< without a key
  Icon icon = Icon::file;       ///< shown until there is a picture
};

/// With mipmaps, so that it is smooth at any size.
gl::Texture thumbnail_texture(const Image& image);

class Thumbnails {
 public:
  Thumbnails(ThumbnailStore store, std::function<void()> wake)
      : store_(std::move(store)), wake_(std::move(wake)) {}

  /// Takes in what has been read, and frees textures: beyond a limit, or all of them after a frame that drew
  /// none.
  void begin_frame();
  /// Into the current window.
  void draw(const Gui& gui, const ThumbnailSource& source, const Gui::Area& area, float rounding);
  /// The store has changed, so those that were missing may be there now.
  void retry();

  size_t held() const { return slots_.size(); }
  /// Of those drawn in this frame, the ones that show their own picture, and the ones that do not.
  int shown() const { return shown_; }
  int stand_ins() const { return stand_ins_; }

 private:
  struct Slot {
    std::optional<gl::Texture> texture;  ///< none if there is no picture to be had
    uint64_t last_frame;
  };
  struct Reader {
    std::string name;
    BackgroundResult<std::optional<Image>> result;
  };

  const gl::Texture* built_in(std::string_view jpeg);
  const gl::Texture* own_picture(const ThumbnailSource& source);

  ThumbnailStore store_;
  std::function<void()> wake_;
  std::map<std::string, Slot> slots_;
  std::array<Reader, 2> readers_;  ///< two, so that one slow file does not hold up the rest
  uint64_t frame_ = 0;
  int shown_ = 0;
  int stand_ins_ = 0;
};

}  // namespace hatviz::finding

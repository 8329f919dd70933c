#include "app/window/keyframe_list.hpp"

#include <fmt/core.h>

#include "app/core/capabilities/user_code.hpp"
#include "app/window/screenshots.hpp"

namespace hatviz {

const Storyboard* KeyframeList::current() const {
  const Storyboard* board = session_.storyboard().get();
  return board != nullptr && board->example == &session_.example() && !board->keyframes.empty() ? board
                                                                                                : nullptr;
}

void KeyframeList::open(const SavedView& view, const Trust& trust) {
  Storyboard board{view.example, view.resolution, view.fps, view.loops, view.keyframes};
  board.keyframes.insert(board.keyframes.begin(),
                         {.params = view.params, .time = view.time, .centres_early = true});
  for (Keyframe& keyframe : board.keyframes)
    keyframe.params = packed(*view.example, {.params = keyframe.params, .trust = trust});
  session_.set_storyboard(std::move(board), session_.storyboard() != nullptr);
  opened_ = session_.storyboard();
}

// A file that somebody has edited meanwhile is left as it is.
void KeyframeList::save_changes() {
  const std::shared_ptr<const Storyboard>& board = session_.storyboard();
  if (std::exchange(saved_, board) == board || !board || board->keyframes.empty()) return;
  Storyboard::File& file = *board->file;
  if (board == opened_ && file.path.empty()) return;
  notices_.attempt([&] {
    const std::string text = to_preset(board->view());
    if (!file.path.empty() && read_start(file.path, file.text.size() + 1) == file.text) {
      write_file(file.path, text);
    } else {
      file.path = write_new_file(output_folder() / fmt::format("{}-film.toml", board->example->name), text);
      notices_.say("The keyframes are kept in " + file.path.string());
    }
    file.text = text;
  });
}

}  // namespace hatviz

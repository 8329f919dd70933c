#include "app/window/recovery.hpp"

#include <fmt/core.h>

#include "support/error.hpp"

namespace hatviz {

Recovery::Recovery(const fs::path& config, Notices& notices)
    : config_(config), notices_(notices), journal_(config / "recovery") {
  if (config.empty()) return;
  std::vector<std::string> problems;
  abandoned_ = Journal::find_abandoned(config / "recovery", problems);
  for (const std::string& problem : problems) notices.complain(problem);
  writer_.emplace(notices);
}

Recovery::~Recovery() {
  writer_.reset();
  try {
    for (const auto& [name, draft] : work_.drafts) {
      if (read_start(name, draft.text.size() + 1) != draft.text)
        warn(set_aside(name, draft));  // an edit that was just saved is skipped
    }
    journal_.write({.exports = config_.empty() ? std::vector<UnfinishedExport>() : work_.exports});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "hatviz: unsaved edits could not be set aside: %s\n",
                 error.what());  // the journal stays
  }
}

void Recovery::keep_edits(std::string view, const Drafts& drafts) {
  const std::lock_guard lock(work_mutex_);
  work_.view = std::move(view);
  work_.drafts = drafts;
  write_soon();
}

void Recovery::keep_video(UnfinishedVideo video) {
  const std::lock_guard lock(work_mutex_);
  work_.videos.push_back(std::move(video));
  write_soon();
}

void Recovery::keep_exports(std::vector<UnfinishedExport> exports) {
  const std::lock_guard lock(work_mutex_);
  work_.exports = std::move(exports);
  write_soon();
}

// On a slow disk, one write serves all the keys that were typed during the last.
void Recovery::write_soon() {
  if (!writer_ || std::exchange(is_write_due_, true)) return;
  writer_->add([this] {
    try {
      write_now();
    } catch (const InputError& error) {
      if (!std::exchange(has_complained_, true))
        notices_.complain(fmt::format("unsaved work would not survive a crash: {}", error.what()));
    }
  });
}

void Recovery::write_now() {
  const std::lock_guard writing(journal_mutex_);
  std::unique_lock lock(work_mutex_);
  const UnsavedWork work = work_;
  is_write_due_ = false;
  lock.unlock();
  journal_.write(work);
}

void Recovery::adopt_edits() {
  UnsavedWork& left = abandoned_.front().second;
  Drafts drafts = left.drafts;
  for (const auto& [name, draft] : work_.drafts) {
    if (!drafts.emplace(name, draft).second) notices_.complain(set_aside(name, draft));
  }
  keep_edits(left.view, drafts);
  write_now();  // before the old journal lets go of them
  left.drafts.clear();
  update_offer();
}

void Recovery::set_edits_aside() {
  Drafts& drafts = abandoned_.front().second.drafts;
  for (; !drafts.empty(); drafts.erase(drafts.begin()))
    notices_.say(as_sentence(set_aside(drafts.begin()->first, drafts.begin()->second)));
  update_offer();
}

void Recovery::save_videos() {
  for (auto& videos = abandoned_.front().second.videos; !videos.empty(); videos.pop_back())
    notices_.say("Saved " + move_to_new_name(videos.back().draft, videos.back().name).string());
  update_offer();
}

void Recovery::delete_videos() {
  std::error_code error;
  for (const UnfinishedVideo& video : std::exchange(abandoned_.front().second.videos, {}))
    fs::remove(video.draft, error);
  update_offer();
}

void Recovery::forget_export() {
  write_now();  // before the old journal lets go of it
  std::vector<UnfinishedExport>& exports = abandoned_.front().second.exports;
  exports.erase(exports.begin());
  update_offer();
}

void Recovery::update_offer() {
  auto& [journal, work] = abandoned_.front();
  journal.write(work);
  if (work.empty()) abandoned_.erase(abandoned_.begin());
}

std::string Recovery::set_aside(const std::string& name, const Draft& draft) const {
  const fs::path folder = config_.empty() ? "." : config_ / "unsaved";
  make_folder(folder);
  const fs::path path = write_new_file(folder / (fs::path(name).filename().string() + ".txt"), draft.text);
  return fmt::format("the unsaved edits of {} are kept in {}", name, path.string());
}

}  // namespace hatviz

// Keeps this window's unsaved edits, recordings and exports in a journal, and offers those of windows that
// crashed.
#pragma once

#include "app/documents/journal.hpp"
#include "app/window/background_writer.hpp"

namespace hatviz {

class Recovery {
 public:
  /// With no `config` folder there is no journal, and edits are set aside in the working folder.
  Recovery(const fs::path& config, Notices& notices);
  Recovery(const Recovery&) = delete;
  Recovery& operator=(const Recovery&) = delete;
  /// Sets aside the edits that are still unsaved. Recordings must be finished by now. Unfinished exports
  /// stay in the journal.
  ~Recovery();

  // Each returns at once, and the journal follows.
  void keep_edits(std::string view, const Drafts& drafts);
  void keep_video(UnfinishedVideo video);
  void keep_exports(std::vector<UnfinishedExport> exports);

  /// The first that a crash has left; null if there is none.
  const UnsavedWork* offered() const { return abandoned_.empty() ? nullptr : &abandoned_.front().second; }
  // Each of these deals with the offered edits, videos or exports, and may throw InputError.
  /// Moves the edits into this window's journal.
  void adopt_edits();
  void set_edits_aside();
  void save_videos();
  void delete_videos();
  /// Once the first has been taken over, or given up.
  void forget_export();

 private:
  void write_soon();
  void write_now();
  void update_offer();
  std::string set_aside(const std::string& name, const Draft& draft) const;

  fs::path config_;
  Notices& notices_;
  std::vector<std::pair<Journal, UnsavedWork>> abandoned_;

  std::mutex work_mutex_;
  UnsavedWork work_;
  bool is_write_due_ = false;

  std::mutex journal_mutex_;
  Journal journal_;
  bool has_complained_ = false;
  std::optional<BackgroundWriter> writer_;  // last, so that it stops first
};

}  // namespace hatviz

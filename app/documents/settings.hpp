// What the window remembers between runs.
#pragma once

#include <map>

#include "app/core/example.hpp"
#include "support/files.hpp"

namespace hatviz {

struct Settings {
  std::optional<Size> window_size;
  bool maximised = false;
  bool show_panels = true;
  bool show_preview = true;
  std::string example;
  std::map<std::string, Params, std::less<>> params;  ///< by example
  std::map<std::string, double> layout{};             ///< panels' sizes and switches, by name

  bool operator==(const Settings&) const = default;
};

/// One window's use of `state.json`. While it lives, a locked file under `running/` says so; one that is
/// found unlocked was left by a crash. Nothing here throws: problems become notes for the user.
class SettingsFile {
 public:
  explicit SettingsFile(const fs::path& folder);
  SettingsFile(const SettingsFile&) = delete;
  SettingsFile& operator=(const SettingsFile&) = delete;
  ~SettingsFile() { end_run(); }

  /// Defaults if the file is missing, damaged or newer, or if the last run crashed.
  const Settings& restored() const { return restored_; }
  void save(const Settings& settings);
  /// Declares that this run did not crash.
  void end_run() noexcept;
  std::vector<std::string> take_notes() { return std::exchange(notes_, {}); }

 private:
  bool begin_run();
  void restore(bool crashed);
  void set_aside(std::string_view suffix, std::string_view why);

  fs::path folder_;
  fs::path path_;
  fs::path marker_;
  FileDescriptor marker_lock_;
  bool may_write_ = true;
  Settings restored_;
  std::vector<std::string> notes_;
};

}  // namespace hatviz

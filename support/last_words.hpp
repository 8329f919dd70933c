// A line for the user when Ctrl+C or SIGTERM ends the program. Files are replaced in one step, so nothing
// needs winding down, and the signal acts at once however long the current frame would take.
#pragma once

#include <array>
#include <csignal>
#include <string>

namespace hatviz {

/// One at a time.
class LastWords {
 public:
  explicit LastWords(const std::string& message);
  LastWords(const LastWords&) = delete;
  LastWords& operator=(const LastWords&) = delete;
  ~LastWords();

 private:
  std::string line_;
  std::array<struct sigaction, 2> before_{};
};

}  // namespace hatviz

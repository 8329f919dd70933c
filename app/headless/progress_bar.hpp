// Progress on standard error: a bar on a terminal, and in a log a line now and then.
#pragma once

#include <cstdio>
#include <string_view>

#include "support/stopwatch.hpp"

namespace hatviz {

class ProgressBar {
 public:
  /// Work that ends within `quiet_ms` shows nothing.
  explicit ProgressBar(double quiet_ms = 0, bool writes_to_logs = false)
      : due_ms_(quiet_ms), writes_to_logs_(writes_to_logs) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// From now on every bar prints lines "progress FRACTION TEXT" there instead, and the process ends if the
  /// stream's reader goes away.
  static void report_to_program(std::FILE* stream);
  static bool has_program();

  void show(double fraction, std::string_view text);
  /// Before anything else is printed.
  void clear();

 private:
  Stopwatch clock_;
  double due_ms_;
  double logged_ms_ = 0;
  bool writes_to_logs_;
  bool is_shown_ = false;
};

}  // namespace hatviz

// An X server of the test's own, and what xdotool cannot do to it.
#pragma once

#include "tests/kit/process.hpp"

namespace hatviz::test {

class VirtualDisplay {
 public:
  /// `options` go to Xvfb.
  explicit VirtualDisplay(const Strings& options = {});
  ~VirtualDisplay();

  const std::string& name() const { return name_; }
  /// Runs xdotool, and returns its output.
  std::string xdotool(const Strings& arguments) const;
  Image pixels_of(unsigned long window) const;
  /// Turns the wheel there, and returns the milliseconds until some of those pixels change.
  double time_wheel(unsigned long window, const Tile& watched, bool upwards) const;
  /// Plays a file manager's part in the XDND protocol.
  void drop_file(unsigned long window, const fs::path& path) const;
  /// As a HiDPI desktop announces itself to programs that start afterwards.
  void set_dpi(int dpi) const;
  void stop();

 private:
  Process server_;
  std::string name_;
  void* connection_ = nullptr;
};

}  // namespace hatviz::test

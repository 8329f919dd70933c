// Uses the real window as a person would, and watches it through HATVIZ_PROBE and its pixels.
#pragma once

#include "app/core/json.hpp"
#include "tests/kit/devices.hpp"
#include "tests/kit/virtual_display.hpp"

namespace hatviz::test {

class WindowDriver {
 public:
  using Condition = std::function<bool(const Json&)>;

  /// `home` is its working folder, and holds its configuration. Returns once the window has drawn.
  WindowDriver(const VirtualDisplay& display, const fs::path& home, const Strings& arguments,
               Environment changes = {});

  Json state() const;
  /// Throws, with the state, if the condition never holds.
  Json wait_until(const Condition& condition);
  /// For the value at a JSON pointer, such as "/params/zoom".
  Json wait_for(const std::string& pointer, const Json& value);
  /// For a finished picture and a window at rest.
  Json wait_until_still();
  Json wait_for_notice(const std::string& part);

  /// Each returns when the window has taken the input in. Positions are within the window.
  void input(const Strings& xdotool_arguments);
  void point_at(int x, int y);
  void point_at(const std::string& widget, double across = 0.5);
  void click(const std::string& widget, double across = 0.5);
  /// Opens a drop-down, and clicks "LIST: ITEM".
  void choose(const std::string& list, const std::string& item);
  void enter(const std::string& field, const std::string& text);
  void press(const std::string& keys) { input({"key", keys}); }
  void drag(int from_x, int from_y, int to_x, int to_y);
  void resize(Size size);

  Image pixels() const { return display_.pixels_of(std::stoul(id_)); }
  /// Only what is framed between the panels.
  Image picture();
  Tile area_of(const std::string& widget);
  /// The scene that the window says it shows.
  Scene scene() const;
  const std::string& id() const { return id_; }
  Process& process() { return process_; }
  /// Returns the exit status.
  int quit();

 private:
  const VirtualDisplay& display_;
  TempFolder probe_folder_;
  Process process_;
  std::string id_;
};

/// Skipped without Xvfb and xdotool.
class WindowTest : public ::testing::Test {
 protected:
  void SetUp() override;
  WindowDriver start(const Strings& arguments, const Environment& changes = {}) {
    return {*display, home.path(), arguments, changes};
  }

  std::optional<VirtualDisplay> display;
  TempFolder home;
};

}  // namespace hatviz::test

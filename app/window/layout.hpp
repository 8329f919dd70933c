// Draws each panel in its part of the window, and lets the user resize and fold them.
#pragma once

#include "app/window/arrangement.hpp"
#include "app/window/panels/panels.hpp"

namespace hatviz {

class WindowState;

/// Hands each panel its part of the window's state, and its place.
class Layout {
 public:
  explicit Layout(WindowState& window);

  /// Before draw(), which leaves the parts as they are.
  void divide(Size size);
  void draw();
  const Arrangement& parts() const { return parts_; }
  void reveal(const Parameter& parameter);

  bool show_panels = true;
  bool show_preview = true;
  bool show_help = false;

 private:
  enum class Tab { explore, device, timings };

  void draw_docks();
  void draw_left();
  void draw_tab(Tab tab);
  void draw_edges();
  void draw_banners(Gui::Area& stage);

  WindowState& window_;
  Arrangement parts_;
  Tab tab_ = Tab::explore;
  panels::Sought sought_;
  panels::DevicePanel device_panel_;
  std::string toolkit_banner_;  ///< empty once dismissed, or if there is nothing to say
};

}  // namespace hatviz

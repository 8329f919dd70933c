// Where the panels go: two columns of cards in a wide window, one card with tabs in a narrow one.
#pragma once

#include "app/window/panels/panels.hpp"

namespace hatviz {

class WindowState;

/// Hands each panel its part of the window's state, and its place.
class Layout {
 public:
  explicit Layout(WindowState& window);

  void draw();
  /// What the panels leave free.
  const Gui::Area& stage() const { return stage_; }

  bool show_panels = true;
  bool show_preview = true;
  bool show_help = false;

 private:
  enum class Tab { explore, device, timings };

  void draw_cards(Gui::Area& stage);
  void draw_tabs();
  void draw_tab(Tab tab);
  void draw_banners(Gui::Area& stage);

  WindowState& window_;
  Gui::Area stage_{};
  Tab tab_ = Tab::explore;
  panels::DevicePanel device_panel_;
  std::string toolkit_banner_;  ///< empty once dismissed, or if there is nothing to say
};

}  // namespace hatviz

// An overlay on the picture: its layer, what is under the pointer, and its legend.
#pragma once

#include "app/window/gui/widgets.hpp"
#include "app/window/inspect/study_thread.hpp"

namespace hatviz {

class OverlayView {
 public:
  /// Null takes the overlay away.
  void show(std::shared_ptr<const Findings> findings);
  const Findings* findings() const { return findings_.get(); }

  /// The picture is ImGui's last item.
  void draw_layer() const;
  static void draw_focus(Gui& gui, const Focus& focus);
  /// `absence` says why there are no findings.
  void draw_legend(Gui& gui, Overlay overlay, std::string_view absence) const;
  static float legend_height(Overlay overlay);

 private:
  std::shared_ptr<const Findings> findings_;
  std::optional<gl::Texture> layer_;
  std::optional<gl::Texture> chart_;
};

/// One warp's lanes, with a line from each to the sector or the bank that it touches.
void draw_lanes(Gui& gui, const WarpRequest& request);
constexpr float kLanesHeight = 78;

}  // namespace hatviz

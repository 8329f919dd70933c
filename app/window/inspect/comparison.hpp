// A result that is pinned, set beside the one on show: pictures, figures and sources.
#pragma once

#include "app/window/gui/widgets.hpp"
#include "interop/counters.hpp"
#include "support/raster.hpp"

namespace hatviz {

struct KernelFigures {
  double ms = 0;  ///< 0 if it is not known
  std::optional<Counters> counters{};
};
/// A row for the time and, if asked, for four counters, with the second's ratio to the first.
void draw_figure_table(Gui& gui, std::array<std::string_view, 2> titles,
                       const std::array<KernelFigures, 2>& figures, bool has_counters);

/// The lines that differ, each after "- " or "+ ", with two lines round each change.
std::string source_difference(std::string_view before, std::string_view after);

struct KernelResult {
  std::string title;  ///< the back end and the kernel
  KernelFigures figures;
  std::string source;
  bool is_emulated = false;
};

class Comparison {
 public:
  bool is_pinned() const { return pinned_.has_value(); }
  void pin(KernelResult result, const gl::Texture& picture);
  void unpin();

  /// The picture is ImGui's last item. `now` is its texture if it is finished, and `number` counts those.
  void draw_on_picture(Gui& gui, const gl::Texture* now, uint64_t number);
  /// Returns the difference of the sources, for the caller to show below.
  const std::string& draw_panel(Gui& gui, const KernelResult& now);
  /// "12.5% of pixels differ, by up to 40 levels"
  const std::string& pixel_summary() const { return pixel_summary_; }

 private:
  void compare_pixels(const gl::Texture& now);

  std::optional<KernelResult> pinned_;
  Image image_{Size{}};
  std::optional<gl::Texture> texture_;
  std::optional<gl::Texture> difference_;
  uint64_t compared_number_ = 0;
  std::string pixel_summary_;
  std::string compared_source_;
  std::string source_difference_;
  bool shows_difference_ = false;
  float wipe_ = 0.5;
  std::array<std::optional<gl::Texture>, 2> retired_;  ///< this frame may still draw them
};

}  // namespace hatviz

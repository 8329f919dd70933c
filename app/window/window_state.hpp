// Everything inside the window, apart from the window system. It owns the parts, and runs a frame.
#pragma once

#include "app/documents/settings.hpp"
#include "app/window/file_opener.hpp"
#include "app/window/layout.hpp"
#include "app/window/recorder.hpp"
#include "app/window/window.hpp"
#include "shaders/display/picture_painter.hpp"

namespace hatviz {

/// Needs a current GL context for all its life. Only the layout, the frame loop and the probe see all of it.
class WindowState final : public WindowHost {
 public:
  /// `wake` is called, on any thread, when a frame is due. With no `config` folder there are no bookmarks.
  WindowState(const WindowRequest& request, const Settings& restored, const fs::path& config,
              const std::function<void()>& wake);

  /// Takes in input and news, and lays a frame out. Returns whether it looks any different from the last.
  bool update(Size framebuffer_size, float display_scale);
  /// Into the bound framebuffer.
  void paint();
  /// How long the next update() can wait if nothing happens; infinite when all is still.
  double idle_ms() const;

  std::string_view describe(Action action) const override;
  void perform(Action action) override;
  void reveal(const Parameter& parameter) override { layout.reveal(parameter); }
  void open_files(const std::vector<fs::path>& paths) override;
  /// Saves a screenshot that is still waiting for its picture to be finished.
  void flush_screenshot();

  Scene scene() const override;
  SavedView view() const override { return view_of(session.example(), scene()); }
  Gui::Area picture_area() const override { return layout.parts().picture; }
  bool is_moving() const override { return session.is_animating() && !is_capture; }
  Size size() const { return size_; }
  /// The most lasting first.
  std::vector<Wait> waits();
  Treatment treatment() const override { return extensions.treatment(); }
  bool is_recording() const { return recorder_.is_recording(); }

  Notices notices;
  BackgroundWriter writer{notices};
  Recovery recovery;
  Session session;
  Engine engine;
  KeyframeList keyframes{session, notices};
  FileOpener opener;
  BookmarkList bookmarks;
  Gui gui;
  InputQueue input;
  Inspection inspection;
  Layout layout{*this};
  Extensions extensions;

  bool keeps_timing = false;
  bool is_capture = false;  ///< it shows a headless run's scene, so time stands still
  /// For whoever owns the window to act on.
  struct {
    bool full_screen = false;
    bool quit = false;
    bool restart = false;
  } wishes;

 private:
  float choose_scale(float display_scale) const;
  SavedView view_of(const Example& example, const Scene& shown) const;
  void take_keys(const std::vector<Keystroke>& keystrokes);
  void advance_time(double seconds);
  void paint_picture(Size target, double scale, Point corner);
  void order_picture();
  void report_problems();

  const DeviceInfo first_device_ = engine.device();  ///< sizes the problems, so that a switch changes none
  std::optional<double> fixed_scale_;
  Recorder recorder_{notices, recovery};
  std::set<std::string> reported_failures_;
  std::string last_remark_;
  bool had_failure_ = false;
  PicturePainter painter_;
  std::vector<Picture::Placed> layers_;
  Size size_;
  uint64_t pictures_painted_ = 0;
  std::optional<Params> screenshot_due_;
  Stopwatch since_update_;
  Stopwatch since_input_;
  bool was_animating_ = false;
  int frames_to_settle_ = 0;
};

}  // namespace hatviz

// Drives one runner without a window: opens its device, times it on each scene, and fills in the report.
#pragma once

#include <mutex>

#include "app/headless/headless.hpp"
#include "app/headless/overlays.hpp"
#include "interop/gl/egl_context.hpp"
#include "support/media/write_picture.hpp"

namespace hatviz {

class Harness {
 public:
  Harness(const RenderJob& job, const HeadlessSetting& setting);

  /// Is told the share of a picture that is done.
  using Watcher = std::function<void(double share)>;

  /// As many times as --iterations says. A watcher costs time, since the work is then done in slices.
  void render(const Scene& scene, const Watcher& watcher = {});
  /// A poster's tiles, from the first, count as one run.
  void render_tile(const Scene& scene);
  /// Gives an example that remembers the state that render() would, and no picture.
  void pass_through(const Scene& scene);
  /// The picture of work that is done already. It is not timed.
  void draw();
  /// Once its work is done: studies it for --overlay, and makes sure that --kernel-source has run.
  void finish_scene();
  /// With the overlay.
  Image picture();
  /// "BACKEND/KERNEL"
  std::string name() const {
    return report.device.backend + "/" + report.kernel + (edited_ ? " (edited)" : "");
  }
  Device& device() { return *device_; }
  Runner& runner() { return *runner_; }
  /// Prints it, and keeps it for the report.
  void note(const std::string& warning);
  /// For any thread that writes a picture: under a default name, a file that hatviz did not write is moved
  /// aside.
  MakeWay make_way();
  /// Takes the last picture's figures into the report.
  void measure();
  /// Of the last picture: writes what --dump and --save ask for.
  void write_state();
  /// Writes the table where --csv says, if it was given.
  void write_csv(const Table& table);
  /// With the scene's view in it, unless that is null.
  PictureHeader header(Size size, const Scene* scene, std::string label = {});

  Report report;

 private:
  void introduce(const Scene& scene);
  double run_once(bool starts_over, const Watcher& watcher = {});
  Image plain_picture();
  SavedView view_of(const Scene& scene);

  const RenderJob& job_;
  std::mutex warnings_mutex_;
  // In this order, so that each is destroyed before what it uses.
  std::shared_ptr<Device> device_;
  std::optional<gl::EglContext> context_;
  std::optional<Presenter> presenter_;
  std::unique_ptr<PixelBuffer> buffer_;
  std::optional<EditedKernels> edited_;
  std::unique_ptr<Runner> runner_;
  std::optional<OverlayPicture> overlay_;
};

}  // namespace hatviz

// The GL thread's side of rendering: the device in use, the pixel buffers, and the pictures that come back.
#pragma once

#include <cmath>

#include "app/jobs/render_job.hpp"
#include "app/window/engine/picture.hpp"
#include "app/window/engine/timings.hpp"
#include "app/window/engine/worker.hpp"

namespace hatviz {

/// Lives on a thread with a current GL context. Only the constructor waits for the worker.
class Engine {
 public:
  struct Failure {
    std::string message;
    bool device_is_lost = false;
  };
  struct Status {
    double fraction = 0;
    bool complete = false;
    bool measured = false;
    std::string_view phase{};
    double coarseness = INFINITY;      ///< of the order's last picture
    std::optional<Failure> failure{};  ///< stays until a picture arrives
  };

  /// Opens the device and tries the route. Throws BackendError if either was asked for and cannot be had.
  Engine(const DeviceChoice& choice, const Example& first, std::function<void()> wake);

  /// Orders the scene, unless it is already on order. If the device cannot run it, another is opened.
  void want(Canvas canvas, const Example& example, const Scene& scene);
  /// Orders the main scene again, to time it or to try again after a failure.
  void repeat();
  /// Takes in what the worker has done.
  void collect();
  void wait_for_news() { worker_->wait_for_news(); }
  bool has_order() const { return canvases_[kMainCanvas].order.number != 0; }
  /// Whether everything on order has arrived or failed.
  bool is_idle() const;
  /// Stops refining the picture on order. Unless `at_once`, it gets a first picture. A new one is still
  /// rendered.
  void hold(bool at_once = false) { worker_->hold(canvases_[kMainCanvas].order.number, at_once); }
  void release() { worker_->hold(0); }
  void suspend(bool suspended) { worker_->suspend(suspended); }

  /// The present device carries on until the new one is open, and afterwards if it cannot be opened.
  void switch_device(const std::string& backend, std::optional<int> index);
  /// Stops waiting for a driver that is opening a device or compiling, and goes on with the processor if that
  /// can do the work.
  void leave_driver();
  void switch_kernel(std::string_view name);
  /// Null for the built-in kernels. Another view, kernel or device drops it: it may fault there.
  void switch_edit(std::shared_ptr<const KernelEdit> edit);
  const std::shared_ptr<const KernelEdit>& edit() const { return edit_; }
  std::future<std::any> copy_state() { return worker_->copy_state(); }
  void switch_route(PresentChoice choice);
  /// Starts a survey of the back ends, the first time.
  const std::vector<BackendSurvey>& survey();

  /// Starts measuring the device's peaks, the first time; nothing until that is done.
  const std::optional<Roofs>& roofs();

  const Picture& picture(Canvas canvas) const { return canvases_[canvas].picture; }
  const Status& status() const { return canvases_[kMainCanvas].status; }
  const DeviceInfo& device() const { return presenter_->device()->info(); }
  const std::vector<DeviceInfo>& siblings() const { return siblings_; }
  const std::vector<std::string>& passed_over() const { return passed_over_; }
  bool is_switching() const { return switches_pending_ > 0; }
  bool is_compiling() const { return !status().complete && presenter_->device()->is_compiling(); }
  /// Since the window last had the finished picture of what it wanted.
  double waited_ms() const { return since_complete_.elapsed_ms(); }
  /// What makes a job run where the window does.
  DeviceChoice choice_for(const Example& example) const;
  const KernelVariant& kernel(const Example& example) const;
  PresentChoice route_choice() const { return choice_; }
  const Presenter& presenter() const { return *presenter_; }
  const Timings& timings() const { return timings_; }
  const std::optional<Measurement>& measurement() const { return measurement_; }
  /// Whether that is of another view, device or kernel than the one on order.
  bool is_measurement_stale() const;
  /// Null unless the worker has reported on the code that these parameters name.
  std::shared_ptr<const CodeState> code_state(const Example& example, const Params& params) const;
  /// Each thing that the user should be told, once.
  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }

 private:
  struct CanvasState {
    Order order;
    Status status;
    Picture picture;
  };

  void place_order(Canvas canvas, const Example& example, const Scene& scene, bool repeat);
  bool has_device_for(Work work);
  void open(const DeviceRequest& request);
  void lend_buffer(Canvas canvas, std::unique_ptr<PixelBuffer> spare);
  void use(news::Opened opened);
  void start_afresh();
  void fail(Canvas canvas, const std::string& message, bool device_is_lost);
  template <class Action>
  void attempt(Canvas canvas, const Action& action);

  void receive(news::Opened& opened);
  void receive(news::Surveyed& surveyed) { survey_ = std::move(surveyed.backends); }
  void receive(news::RoofsMeasured& measured);
  void receive(news::Drawn& drawn);
  void receive(news::Advanced& advanced);
  void receive(news::Measured& measured);
  void receive(news::Published& published) { code_state_ = std::move(published.state); }
  void receive(news::Failed& failed);

  DeviceRequest request_;  ///< the user's choice, and the work on order
  const Example* last_example_ = nullptr;
  std::string kernel_name_;
  std::shared_ptr<const KernelEdit> edit_;
  PresentChoice choice_;
  bool is_substitute_ = false;  ///< the device was taken for one kind of work only
  std::optional<Presenter> presenter_;
  std::vector<DeviceInfo> siblings_;
  std::vector<std::string> passed_over_;
  std::optional<std::vector<BackendSurvey>> survey_;
  std::optional<Roofs> roofs_;
  bool wants_roofs_ = false;
  int switches_pending_ = 0;
  bool device_is_lost_ = false;
  uint64_t last_number_ = 0;
  uint64_t last_stale_number_ = 0;  ///< of the orders for another example, device, kernel or route
  std::array<CanvasState, kCanvasCount> canvases_;
  std::array<bool, kCanvasCount> is_lent_{};
  Timings timings_;
  std::optional<Measurement> measurement_;
  Scene measured_scene_;
  bool has_measured_setup_ = false;  ///< this device, kernel and route
  Stopwatch since_complete_;
  std::shared_ptr<const CodeState> code_state_;
  std::vector<std::string> warnings_;
  std::function<void()> wake_;
  std::unique_ptr<Worker> worker_;
  std::vector<std::unique_ptr<Worker>> left_behind_;  ///< each is still inside a driver
};

}  // namespace hatviz

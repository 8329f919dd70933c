// The thread that owns the runners and computes. It never touches OpenGL.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>
#include <variant>

#include "app/core/capabilities/code_state.hpp"
#include "app/core/example.hpp"
#include "app/core/roofs.hpp"
#include "kernels/kernel_edit.hpp"
#include "support/stopwatch.hpp"

namespace hatviz {

enum Canvas : size_t { kMainCanvas, kPreviewCanvas, kCanvasCount };

/// An immutable, numbered request for a picture.
struct Order {
  uint64_t number = 0;
  const Example* example = nullptr;
  const KernelVariant* kernel = nullptr;
  std::shared_ptr<Device> device;
  Scene scene;
  bool repeat = false;  ///< do the whole work again, to time it
  std::shared_ptr<const KernelEdit> edit{};
};

/// What the worker tells the GL thread.
namespace news {
struct Opened {
  OpenedDevice opened;  ///< without a device if it failed
  std::vector<DeviceInfo> siblings;
  std::string problem;
};
struct Surveyed {
  std::vector<BackendSurvey> backends;
};
struct RoofsMeasured {
  std::shared_ptr<Device> device;
  Roofs roofs;
};
struct Drawn {
  Canvas canvas;
  Order order;
  Progress progress;
  Activity activity;                    ///< since the last picture
  std::unique_ptr<PixelBuffer> buffer;  ///< filled, and still mapped
};
struct Advanced {
  uint64_t number;
  double fraction;
  std::string_view phase;
};
struct Measured {
  Order order;
  Measurement measurement;
};
struct Published {
  std::shared_ptr<const CodeState> state;
};
struct Failed {
  Canvas canvas;
  Order order;
  std::string message;
  bool device_is_lost;
  std::unique_ptr<PixelBuffer> buffer;  ///< if it held one: only the GL thread may destroy it
};
}  // namespace news
using News = std::variant<news::Opened, news::Surveyed, news::RoofsMeasured, news::Drawn, news::Advanced,
                          news::Measured, news::Published, news::Failed>;

/// Every member is for the GL thread, and returns at once.
class Worker {
 public:
  /// `wake` is called on another thread whenever there is news.
  explicit Worker(std::function<void()> wake);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  void open(DeviceRequest request, std::vector<DisplayDevice> display);
  void survey();
  void measure_roofs_of(std::shared_ptr<Device> device);
  /// A copy of the main runner's state, if its pictures depend on one.
  std::future<std::any> copy_state();
  /// Replaces the canvas's order. With none, the worker frees what the canvas used.
  void order(Canvas canvas, std::optional<Order> order);
  /// Lends a mapped buffer, or none, and gives back the one that was lent and is still unused.
  std::unique_ptr<PixelBuffer> lend(Canvas canvas, std::unique_ptr<PixelBuffer> buffer);
  /// Stops working on the order with this number: at once, or when it has given a picture.
  void hold(uint64_t number, bool at_once = false);
  void suspend(bool suspended);
  /// Ends the thread as soon as it is out of the driver. From then on, destroying the worker does not wait.
  void stop();
  bool has_stopped() const { return has_stopped_; }

  std::vector<News> take_news();
  /// The only member that blocks: it waits until there is news.
  void wait_for_news();

 private:
  struct Inbox {
    std::optional<Order> order;
    std::unique_ptr<PixelBuffer> buffer;
  };
  struct CanvasWork {
    Order order;
    std::unique_ptr<EditedKernels> edited;
    std::unique_ptr<Runner> runner;  // after the order, whose device it uses
    std::any state;                  ///< of the last runner, until another takes it
    std::shared_ptr<const CodeState> code;
    Progress progress;
    Activity activity;
    Stopwatch age;
    Stopwatch since_news;
    bool has_shown = false;
    bool done = true;
  };
  /// For a thread that may outlive the worker.
  struct Address {
    explicit Address(Worker* owner) : worker(owner) {}

    std::mutex mutex;
    Worker* worker;
  };
  using Lock = std::unique_lock<std::mutex>;

  void run();
  bool has_new_order(Canvas canvas) const;
  bool has_buffer(Canvas canvas) const;
  bool has_work(Canvas canvas) const;
  void work(Canvas canvas, Lock& lock);
  static void retire(CanvasWork& job);
  static void adopt(CanvasWork& job, Order order);
  void deliver(Canvas canvas, std::unique_ptr<PixelBuffer>& buffer);
  void post(News item);
  template <class Change>
  void update(const Change& change);

  std::function<void()> wake_;
  std::shared_ptr<Address> address_ = std::make_shared<Address>(this);
  std::array<CanvasWork, kCanvasCount> jobs_;  ///< the worker's alone

  std::mutex mutex_;  ///< guards the rest
  std::condition_variable changed_;
  std::array<Inbox, kCanvasCount> inboxes_;
  std::vector<std::function<std::optional<News>()>> tasks_;
  std::vector<News> news_;
  uint64_t held_number_ = 0;
  bool holds_at_once_ = false;
  bool suspended_ = false;
  bool stopping_ = false;
  std::atomic<bool> has_stopped_{false};
  std::thread thread_;
};

}  // namespace hatviz

#include "app/window/engine/worker.hpp"

#include <malloc.h>
#include <sys/resource.h>

#include "app/core/capabilities/user_code.hpp"
#include "app/inspect/study.hpp"
#include "support/background.hpp"
#include "support/error.hpp"

namespace hatviz {
namespace {

constexpr double kSliceMs = 8;
/// During a drag, orders come faster than pictures. An order that has shown nothing yet may run this long
/// before a newer one replaces it, or no picture would ever arrive.
constexpr double kPatienceMs = 80;
constexpr double kProgressMs = 120;

bool same_setup(const Order& a, const Order& b) {
  return a.example == b.example && a.kernel == b.kernel && a.device == b.device && a.edit == b.edit;
}

/// On Linux this affects one thread, and those that it starts: the cpu back end's pool.
void yield_to_input() {
  constexpr int kNiceness = 10;
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + kNiceness);
}

}  // namespace

Worker::Worker(std::function<void()> wake)
    : wake_(std::move(wake)), thread_([this] {
        run();
        has_stopped_ = true;
        wake_();
      }) {}

Worker::~Worker() {
  {
    const Lock lock(address_->mutex);
    address_->worker = nullptr;
  }
  stop();
  thread_.join();
}

template <class Change>
void Worker::update(const Change& change) {
  {
    const Lock lock(mutex_);
    change();
  }
  changed_.notify_all();
}

void Worker::open(DeviceRequest request, std::vector<DisplayDevice> display) {
  auto task = [request = std::move(request), display = std::move(display)]() -> News {
    try {
      OpenedDevice opened = open_device(request, display);
      std::vector<DeviceInfo> siblings = find_backend(opened.device->info().backend).list();
      return news::Opened{std::move(opened), std::move(siblings)};
    } catch (const std::exception& error) {
      return news::Opened{.problem = error.what()};
    }
  };
  update([&] { tasks_.emplace_back(std::move(task)); });
}

// A survey starts every driver on the machine. One of them may take seconds, or hang.
void Worker::survey() {
  run_in_background([address = address_] {
    news::Surveyed surveyed{survey_backends()};
    const Lock lock(address->mutex);
    if (address->worker != nullptr) address->worker->post(std::move(surveyed));
  });
}

void Worker::measure_roofs_of(std::shared_ptr<Device> device) {
  auto task = [device = std::move(device)]() -> News {
    try {
      return news::RoofsMeasured{device, measure_roofs(*device)};
    } catch (const BackendError&) {
      return news::RoofsMeasured{device, {}};  // if it is lost, the next picture says so
    }
  };
  update([&] { tasks_.emplace_back(std::move(task)); });
}

std::future<std::any> Worker::copy_state() {
  const auto copy = std::make_shared<std::packaged_task<std::any()>>([&runner = jobs_[kMainCanvas].runner] {
    return runner && runner->remembers() ? runner->export_state() : std::any();
  });
  std::future<std::any> state = copy->get_future();
  update([&] {
    tasks_.emplace_back([copy] {
      (*copy)();
      return std::nullopt;
    });
  });
  return state;
}

void Worker::order(Canvas canvas, std::optional<Order> order) {
  update([&] { inboxes_[canvas].order.swap(order); });
}

std::unique_ptr<PixelBuffer> Worker::lend(Canvas canvas, std::unique_ptr<PixelBuffer> buffer) {
  update([&] { inboxes_[canvas].buffer.swap(buffer); });
  return buffer;
}

void Worker::hold(uint64_t number, bool at_once) {
  update([&] {
    held_number_ = number;
    holds_at_once_ = at_once;
  });
}

void Worker::stop() {
  update([this] { stopping_ = true; });
}

void Worker::suspend(bool suspended) {
  update([&] { suspended_ = suspended; });
}

std::vector<News> Worker::take_news() {
  const Lock lock(mutex_);
  return std::exchange(news_, {});
}

void Worker::wait_for_news() {
  Lock lock(mutex_);
  changed_.wait(lock, [this] { return !news_.empty(); });
}

void Worker::post(News item) {
  update([&] { news_.push_back(std::move(item)); });
  wake_();
}

void Worker::run() {
  yield_to_input();
  Lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] {
      return stopping_ || !tasks_.empty() || has_work(kMainCanvas) || has_work(kPreviewCanvas);
    });
    if (stopping_) return;
    const auto tasks = std::exchange(tasks_, {});
    lock.unlock();
    for (const auto& task : tasks) {
      if (std::optional<News> item = task()) post(std::move(*item));
    }
    lock.lock();
    for (const Canvas canvas : {kMainCanvas, kPreviewCanvas}) {
      if (has_work(canvas)) work(canvas, lock);
    }
  }
}

bool Worker::has_new_order(Canvas canvas) const {
  const CanvasWork& job = jobs_[canvas];
  const std::optional<Order>& order = inboxes_[canvas].order;
  if (!order) return job.order.number != 0;
  if (order->number == job.order.number) return false;
  const bool is_worth_waiting_for = !job.done && !job.has_shown && !job.progress.complete &&
                                    !job.order.repeat && job.age.elapsed_ms() < kPatienceMs &&
                                    same_setup(*order, job.order) &&
                                    order->scene.size == job.order.scene.size;
  return !is_worth_waiting_for;
}

bool Worker::has_buffer(Canvas canvas) const {
  const std::unique_ptr<PixelBuffer>& buffer = inboxes_[canvas].buffer;
  const Order& order = jobs_[canvas].order;
  return buffer && buffer->size() == order.scene.size && &buffer->device() == order.device.get();
}

bool Worker::has_work(Canvas canvas) const {
  const CanvasWork& job = jobs_[canvas];
  if (suspended_) return false;
  if (has_new_order(canvas)) return true;
  if (job.done || ((job.has_shown || holds_at_once_) && job.order.number == held_number_)) return false;
  return !job.progress.complete || has_buffer(canvas);
}

void Worker::work(Canvas canvas, Lock& lock) {
  CanvasWork& job = jobs_[canvas];
  std::optional<Order> order;
  if (has_new_order(canvas)) order = inboxes_[canvas].order.value_or(Order{});
  lock.unlock();
  std::unique_ptr<PixelBuffer> buffer;
  try {
    if (order) adopt(job, std::move(*order));
    if (!job.done && !job.progress.complete) {
      job.progress = job.runner->advance({kSliceMs});
      job.activity.add(job.order.device->take_activity());
      if (auto code = code_state(*job.runner); code && code != job.code)
        post(news::Published{job.code = std::move(code)});
    }
    lock.lock();
    if (job.progress.has_news && has_buffer(canvas)) buffer = std::move(inboxes_[canvas].buffer);
    lock.unlock();
    if (buffer) {
      deliver(canvas, buffer);
    } else if (!job.done && job.since_news.elapsed_ms() > kProgressMs) {
      job.since_news.restart();
      post(news::Advanced{job.order.number, job.progress.fraction, job.progress.phase});
    }
  } catch (const std::exception& error) {
    retire(job);
    job.progress = {};
    job.done = true;
    post(news::Failed{canvas, job.order, error.what(), dynamic_cast<const DeviceLost*>(&error) != nullptr,
                      std::move(buffer)});
  }
  lock.lock();
}

void Worker::retire(CanvasWork& job) {
  const std::unique_ptr<EditedKernels> edited = std::move(job.edited);
  const std::unique_ptr<Runner> runner = std::move(job.runner);
  try {
    if (runner) job.state = runner->export_state();
  } catch (const std::exception&) {
    job.state.reset();  // it went with the device, and the scene will be worked out from the start
  }
}

void Worker::adopt(CanvasWork& job, Order order) {
  const bool replaces_runner = job.runner && !same_setup(order, job.order);
  if (replaces_runner) retire(job);
  job.order = std::move(order);
  if (replaces_runner) malloc_trim(0);  // or glibc keeps some 150 MB that runners and compilers have freed
  job.progress = {};
  job.activity.launches.clear();
  job.has_shown = false;
  job.done = job.order.number == 0;
  if (job.done) return;
  if (!job.runner) {
    if (job.order.edit) job.edited = std::make_unique<EditedKernels>(*job.order.device, job.order.edit);
    job.runner =
        create_runner(*job.order.example, *job.order.device, *job.order.kernel, job.order.edit.get());
    job.runner->import_state(std::exchange(job.state, {}));
  }
  job.runner->configure(job.order.scene, true);
  if (job.order.repeat) job.runner->restart();
  job.age.restart();
  job.since_news.restart();
}

void Worker::deliver(Canvas canvas, std::unique_ptr<PixelBuffer>& buffer) {
  CanvasWork& job = jobs_[canvas];
  Device& device = *job.order.device;
  buffer->fill([&](const Target& target) { job.runner->resolve(target); });
  job.activity.add(device.take_activity());
  job.has_shown = true;
  job.progress.has_news = false;
  job.done = job.progress.complete;
  job.since_news.restart();
  post(news::Drawn{canvas, job.order, job.progress, std::exchange(job.activity, {}), std::move(buffer)});
  if (!job.done || canvas != kMainCanvas) return;
  Measurement measurement = job.runner->measure();
  job.activity.warnings =
      device.take_activity().warnings;  // the figures' own launches are no part of a frame
  post(news::Measured{job.order, std::move(measurement)});
}

}  // namespace hatviz

#include "app/window/engine/worker.hpp"

#include <sys/resource.h>

#include "support/background.hpp"
#include "support/error.hpp"

namespace hatviz {
namespace {

constexpr double kSliceMs = 8;
/// During a drag, orders come faster than pictures. One that has shown nothing yet is not dropped before
/// this.
constexpr double kPatienceMs = 80;
constexpr double kProgressMs = 120;

bool same_setup(const Order& a, const Order& b) {
  return a.example == b.example && a.kernel == b.kernel && a.device == b.device;
}

/// On Linux this affects one thread, and those that it starts: the cpu back end's pool.
void yield_to_input() {
  constexpr int kNiceness = 10;
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + kNiceness);
}

}  // namespace

Worker::Worker(std::function<void()> wake) : wake_(std::move(wake)), thread_([this] { run(); }) {}

Worker::~Worker() {
  {
    const Lock lock(address_->mutex);
    address_->worker = nullptr;
  }
  update([this] { stopping_ = true; });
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
  auto errand = [request = std::move(request), display = std::move(display)]() -> News {
    try {
      OpenedDevice opened = open_device(request, display);
      std::vector<DeviceInfo> siblings = find_backend(opened.device->info().backend).list();
      return news::Opened{std::move(opened), std::move(siblings)};
    } catch (const std::exception& error) {
      return news::Opened{.problem = error.what()};
    }
  };
  update([&] { errands_.emplace_back(std::move(errand)); });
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
  auto errand = [device = std::move(device)]() -> News {
    try {
      return news::Roofed{device, measure_roofs(*device)};
    } catch (const BackendError&) {
      return news::Roofed{device, {}};  // if it is lost, the next picture says so
    }
  };
  update([&] { errands_.emplace_back(std::move(errand)); });
}

void Worker::order(Canvas canvas, std::optional<Order> order) {
  update([&] { desks_[canvas].order.swap(order); });
}

std::unique_ptr<PixelBuffer> Worker::lend(Canvas canvas, std::unique_ptr<PixelBuffer> buffer) {
  update([&] { desks_[canvas].buffer.swap(buffer); });
  return buffer;
}

void Worker::hold(uint64_t number) {
  update([&] { held_number_ = number; });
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
      return stopping_ || !errands_.empty() || has_work(kMainCanvas) || has_work(kPreviewCanvas);
    });
    if (stopping_) return;
    const auto errands = std::exchange(errands_, {});
    lock.unlock();
    for (const auto& errand : errands) post(errand());
    lock.lock();
    for (const Canvas canvas : {kMainCanvas, kPreviewCanvas}) {
      if (has_work(canvas)) work(canvas, lock);
    }
  }
}

bool Worker::has_new_order(Canvas canvas) const {
  const Job& job = jobs_[canvas];
  const std::optional<Order>& order = desks_[canvas].order;
  if (!order) return job.order.number != 0;
  if (order->number == job.order.number) return false;
  const bool is_worth_waiting_for = !job.done && !job.has_shown && !job.progress.complete &&
                                    !job.order.repeat && job.age.elapsed_ms() < kPatienceMs &&
                                    same_setup(*order, job.order) &&
                                    order->scene.size == job.order.scene.size;
  return !is_worth_waiting_for;
}

bool Worker::has_buffer(Canvas canvas) const {
  const std::unique_ptr<PixelBuffer>& buffer = desks_[canvas].buffer;
  const Order& order = jobs_[canvas].order;
  return buffer && buffer->size() == order.scene.size && &buffer->device() == order.device.get();
}

bool Worker::has_work(Canvas canvas) const {
  const Job& job = jobs_[canvas];
  if (suspended_) return false;
  if (has_new_order(canvas)) return true;
  if (job.done || (job.has_shown && job.order.number == held_number_)) return false;
  return !job.progress.complete || has_buffer(canvas);
}

void Worker::work(Canvas canvas, Lock& lock) {
  Job& job = jobs_[canvas];
  std::optional<Order> order;
  if (has_new_order(canvas)) order = desks_[canvas].order.value_or(Order{});
  lock.unlock();
  std::unique_ptr<PixelBuffer> buffer;
  try {
    if (order) adopt(job, std::move(*order));
    if (!job.done && !job.progress.complete) {
      job.progress = job.example->advance({kSliceMs});
      job.activity.add(job.order.device->take_activity());
      if (auto workbench = job.example->workbench(); workbench && workbench != job.workbench)
        post(news::Published{job.workbench = std::move(workbench)});
    }
    lock.lock();
    if (job.progress.has_news && has_buffer(canvas)) buffer = std::move(desks_[canvas].buffer);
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

void Worker::retire(Job& job) {
  const std::unique_ptr<Example> example = std::move(job.example);
  try {
    if (example) job.state = example->export_state();
  } catch (const std::exception&) {
    job.state.reset();  // it went with the device, and the scene will be worked out from the start
  }
}

void Worker::adopt(Job& job, Order order) {
  if (!same_setup(order, job.order)) retire(job);
  job.order = std::move(order);
  job.progress = {};
  job.activity.launches.clear();
  job.has_shown = false;
  job.done = job.order.number == 0;
  if (job.done) return;
  if (!job.example) {
    job.example = job.order.example->create(*job.order.device, *job.order.kernel);
    job.example->import_state(std::exchange(job.state, {}));
  }
  job.example->configure(job.order.scene, true);
  if (job.order.repeat) job.example->restart();
  job.age.restart();
  job.since_news.restart();
}

void Worker::deliver(Canvas canvas, std::unique_ptr<PixelBuffer>& buffer) {
  Job& job = jobs_[canvas];
  Device& device = *job.order.device;
  buffer->fill([&](const Target& target) { job.example->resolve(target); });
  job.activity.add(device.take_activity());
  job.has_shown = true;
  job.progress.has_news = false;
  job.done = job.progress.complete;
  job.since_news.restart();
  post(news::Drawn{canvas, job.order, job.progress, std::exchange(job.activity, {}), std::move(buffer)});
  if (!job.done || canvas != kMainCanvas) return;
  Measurement measurement = job.example->measure();
  job.activity.warnings =
      device.take_activity().warnings;  // the figures' own launches are no part of a frame
  post(news::Measured{job.order.number, std::move(measurement)});
}

}  // namespace hatviz

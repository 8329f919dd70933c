#include "app/window/engine/engine.hpp"

#include "app/core/capabilities/user_code.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

/// Asking a back end which device runs GL loads its driver, so only the wanted one is asked.
std::vector<DisplayDevice> display_devices_for(const DeviceRequest& request) {
  const bool may_share = request.is_automatic() || find_backend(request.backend).display_device != nullptr;
  return may_share ? find_display_devices() : std::vector<DisplayDevice>();
}

}  // namespace

Engine::Engine(const DeviceChoice& choice, const Example& first, std::function<void()> wake)
    : request_(choice.request),
      kernel_name_(choice.kernel),
      choice_(choice.present),
      wake_(std::move(wake)),
      worker_(std::make_unique<Worker>(wake_)) {
  request_.viewer = gl::current_viewer();
  worker_->open(request_, display_devices_for(request_));
  worker_->wait_for_news();
  auto opened = std::get<news::Opened>(std::move(worker_->take_news().front()));
  if (!opened.opened.device) throw BackendError(opened.problem);
  first.choose_kernel(kernel_name_, opened.opened.device->info());
  is_substitute_ = request_.work != Work::built_in_kernels;
  use(std::move(opened));
  if (device().traits.has_compiler) edit_ = choice.edit;
  if (choice_ == PresentChoice::interop) {
    std::unique_ptr<PixelBuffer> trial;
    presenter_->map(trial, {1, 1});
  }
}

const KernelVariant& Engine::kernel(const Example& example) const {
  for (const KernelVariant& named : example.kernels) {
    if (to_lower(named.name) == to_lower(kernel_name_) && named.runs_on(device())) return named;
  }
  return example.choose_kernel("", device());
}

std::shared_ptr<const CodeState> Engine::code_state(const Example& example, const Params& params) const {
  const auto* code = example.capability<UserCode>();
  return code != nullptr && code_state_ && code_state_->subject == code->subject(params) ? code_state_
                                                                                         : nullptr;
}

template <class Action>
void Engine::attempt(Canvas canvas, const Action& action) {
  try {
    action();
  } catch (const DeviceLost& error) {
    fail(canvas, error.what(), true);
  } catch (const BackendError& error) {
    fail(canvas, error.what(), false);
  }
}

void Engine::want(Canvas canvas, const Example& example, const Scene& scene) {
  const Order& order = canvases_[canvas].order;
  if (!has_device_for(work_for(example, scene.params))) return;
  if (order.example != &example || order.scene != scene) place_order(canvas, example, scene, false);
}

bool Engine::has_device_for(Work work) {
  const bool is_able = obstacle_to(work, device().backend).empty();
  if (std::exchange(request_.work, work) != work && (!is_able || is_substitute_)) {
    DeviceRequest request = request_;
    if (const std::string why = request.is_automatic() ? "" : obstacle_to(work, request.backend);
        !why.empty()) {
      if (is_able) return true;
      warnings_.push_back("changing the back end: " + why);
      request.backend = "auto";
      request.index.reset();
    }
    is_substitute_ = true;
    open(request);
  } else if (!is_able && !is_switching() && !status().failure) {
    canvases_[kMainCanvas].status.failure = {obstacle_to(work, device().backend)};
  }
  return is_able;
}

void Engine::repeat() {
  const auto& [order, status, picture] = canvases_[kMainCanvas];
  if (order.example != nullptr) place_order(kMainCanvas, *order.example, Scene(order.scene), !status.failure);
}

void Engine::place_order(Canvas canvas, const Example& example, const Scene& scene, bool repeat) {
  if (device_is_lost_ || scene.size.empty()) return;
  CanvasState& state = canvases_[canvas];
  if (canvas == kMainCanvas && state.order.example != &example) {
    if (const Example* last = std::exchange(last_example_, &example); last != nullptr && last != &example)
      edit_.reset();
    measurement_.reset();
    last_stale_number_ = last_number_;
  }
  if (canvas == kMainCanvas && state.order.example != nullptr &&
      (state.order.scene.params != scene.params || state.order.scene.size != scene.size))
    edit_.reset();
  if (canvas == kMainCanvas && state.status.complete) since_complete_.restart();
  const bool buffer_fits = is_lent_[canvas] && state.order.scene.size == scene.size;
  state.order = {++last_number_,
                 &example,
                 &kernel(example),
                 presenter_->device(),
                 scene,
                 repeat,
                 canvas == kMainCanvas ? edit_ : nullptr};
  state.status = {.failure = std::move(state.status.failure)};
  worker_->order(canvas, state.order);
  if (buffer_fits) return;
  worker_->lend(canvas, nullptr);  // first, so that the old and the new never have to fit together
  lend_buffer(canvas, nullptr);
}

void Engine::lend_buffer(Canvas canvas, std::unique_ptr<PixelBuffer> spare) {
  is_lent_[canvas] = false;
  attempt(canvas, [&] {
    presenter_->map(spare, canvases_[canvas].order.scene.size);
    worker_->lend(canvas, std::move(spare));
    is_lent_[canvas] = true;
  });
  if (auto warning = presenter_->take_warning()) warnings_.push_back(std::move(*warning));
}

void Engine::fail(Canvas canvas, const std::string& message, bool device_is_lost) {
  if (device_is_lost_) return;
  device_is_lost_ = device_is_lost;
  canvases_[device_is_lost ? kMainCanvas : canvas].status.failure = {message, device_is_lost};
  for (const Canvas each : {kMainCanvas, kPreviewCanvas}) {
    if (each != canvas && !device_is_lost) continue;
    worker_->order(each, std::nullopt);
    worker_->lend(each, nullptr);
    is_lent_[each] = false;
  }
}

bool Engine::is_idle() const {
  const auto& [order, preview, picture] = canvases_[kPreviewCanvas];
  return status().failure ||
         (status().measured && (order.number == 0 || preview.complete || preview.failure));
}

void Engine::switch_device(const std::string& backend, std::optional<int> index) {
  request_.backend = backend;
  request_.index = index;
  is_substitute_ = false;
  open(request_);
}

// A device serves one thread, so the new worker opens its own, and nothing is ordered until then.
void Engine::leave_driver() {
  const bool stays = is_switching() || !obstacle_to(request_.work, "cpu").empty();
  start_afresh();
  worker_->stop();
  left_behind_.push_back(std::exchange(worker_, std::make_unique<Worker>(wake_)));
  switches_pending_ = 0;
  device_is_lost_ = true;
  if (survey_ && survey_->empty()) survey_.reset();
  stays ? switch_device(device().backend, device().index) : switch_device("cpu", std::nullopt);
}

DeviceChoice Engine::choice_for(const Example& example) const {
  DeviceChoice choice;
  choice.request.backend = device().backend;
  if (siblings_.size() > 1) choice.request.index = device().index;
  if (device().emulated) choice.request.gpu = request_.gpu;
  if (edit_ || &kernel(example) != &example.choose_kernel("", device())) choice.kernel = kernel(example).name;
  choice.edit = edit_;
  return choice;
}

bool Engine::is_measurement_stale() const {
  constexpr double kFreshSeconds = 1;  // an animation's figures are always a little behind
  if (!measurement_ || status().measured) return false;
  const Scene& wanted = canvases_[kMainCanvas].order.scene;
  const double lag = wanted.time - measured_scene_.time;
  return !has_measured_setup_ || wanted.params != measured_scene_.params ||
         wanted.size != measured_scene_.size || lag < 0 ||
         (lag > kFreshSeconds && waited_ms() > 1e3 * kFreshSeconds);
}

void Engine::open(const DeviceRequest& request) {
  ++switches_pending_;
  since_complete_.restart();
  worker_->open(request, display_devices_for(request));
}

void Engine::switch_kernel(std::string_view name) {
  kernel_name_ = name;
  switch_edit(nullptr);
}

void Engine::switch_edit(std::shared_ptr<const KernelEdit> edit) {
  edit_ = std::move(edit);
  start_afresh();
}

void Engine::switch_route(PresentChoice choice) {
  try {
    presenter_ = Presenter(presenter_->device(), choice, true);
    choice_ = choice;
    start_afresh();
  } catch (const BackendError& error) {
    warnings_.emplace_back(error.what());
  }
}

const std::vector<BackendSurvey>& Engine::survey() {
  if (survey_) return *survey_;
  worker_->survey();
  return survey_.emplace();
}

const std::optional<Roofs>& Engine::roofs() {
  if (!std::exchange(wants_roofs_, true)) worker_->measure_roofs_of(presenter_->device());
  return roofs_;
}

void Engine::receive(news::RoofsMeasured& measured) {
  if (measured.device == presenter_->device()) roofs_ = measured.roofs;
}

void Engine::use(news::Opened opened) {
  edit_.reset();
  roofs_.reset();
  wants_roofs_ = false;
  presenter_ = Presenter(std::move(opened.opened.device), choice_, true);
  siblings_ = std::move(opened.siblings);
  passed_over_ = std::move(opened.opened.passed_over);
  device_is_lost_ = false;
  start_afresh();
}

/// The next want() of each canvas places an order, and lends a new buffer.
void Engine::start_afresh() {
  has_measured_setup_ = false;
  since_complete_.restart();
  for (const Canvas canvas : {kMainCanvas, kPreviewCanvas}) {
    worker_->order(canvas, std::nullopt);
    worker_->lend(canvas, nullptr);
    is_lent_[canvas] = false;
    canvases_[canvas].order = {};
    canvases_[canvas].status = {.failure = std::move(canvases_[canvas].status.failure)};
  }
}

void Engine::collect() {
  std::erase_if(left_behind_, [](const auto& worker) { return worker->has_stopped(); });
  for (News& item : worker_->take_news()) std::visit([this](auto& held) { receive(held); }, item);
}

void Engine::receive(news::Opened& opened) {
  --switches_pending_;
  if (!opened.opened.device) {
    warnings_.push_back(opened.problem);
    if (device_is_lost_ && !status().failure) canvases_[kMainCanvas].status.failure = {opened.problem, true};
    return;
  }
  if (choice_ == PresentChoice::interop && !opened.opened.device->info().has_interop()) {
    choice_ = PresentChoice::automatic;
  }
  use(std::move(opened));
}

void Engine::receive(news::Drawn& drawn) {
  // What a device drew before it was replaced would be shown under its successor's name.
  CanvasState& state = canvases_[drawn.canvas];
  if (device_is_lost_ || drawn.order.device != state.order.device || !is_lent_[drawn.canvas]) return;
  warnings_.insert(warnings_.end(), drawn.activity.warnings.begin(), drawn.activity.warnings.end());
  attempt(drawn.canvas, [&] {
    const Stopwatch watch;
    drawn.buffer->unmap();
    state.picture.accept(*drawn.buffer, *drawn.order.example, drawn.order.scene, drawn.progress);
    if (drawn.canvas == kMainCanvas && drawn.progress.is_timed)
      timings_.add(drawn.activity, watch.elapsed_ms(),
                   device().backend + " " + std::string(drawn.order.kernel->name) +
                       (drawn.order.edit ? " (edited)" : ""));
    if (drawn.canvas == kMainCanvas && drawn.progress.complete) since_complete_.restart();
    state.status.failure.reset();
    if (drawn.order.number == state.order.number)
      state.status = {drawn.progress.fraction, drawn.progress.complete, false, drawn.progress.phase,
                      drawn.progress.coarseness};
    if (drawn.buffer->size() == state.order.scene.size) lend_buffer(drawn.canvas, std::move(drawn.buffer));
  });
}

void Engine::receive(news::Advanced& advanced) {
  CanvasState& state = canvases_[kMainCanvas];
  if (advanced.number != state.order.number) return;
  state.status.fraction = advanced.fraction;
  state.status.phase = advanced.phase;
}

void Engine::receive(news::Measured& measured) {
  CanvasState& state = canvases_[kMainCanvas];
  state.status.measured = measured.order.number == state.order.number;
  if (measured.order.number <= last_stale_number_) return;
  measurement_ = std::move(measured.measurement);
  measured_scene_ = std::move(measured.order.scene);
  has_measured_setup_ =
      measured.order.device == state.order.device && measured.order.kernel == state.order.kernel;
}

void Engine::receive(news::Failed& failed) {
  const Order& order = canvases_[failed.canvas].order;
  if (failed.order.device != presenter_->device()) return;
  if (failed.device_is_lost || failed.order.number == order.number) {
    fail(failed.canvas, failed.message, failed.device_is_lost);
  } else if (failed.buffer && order.example != nullptr) {
    failed.buffer.reset();
    lend_buffer(failed.canvas, nullptr);
  }
}

}  // namespace hatviz

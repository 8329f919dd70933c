#include "app/window/inspect/study_thread.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>

#include "app/inspect/overlay_picture.hpp"

namespace hatviz {
namespace {

/// Warp instructions, in all, after each round. The first is short, so that a picture comes soon.
constexpr std::array<uint64_t, 6> kRounds{3'000'000,  12'000'000,  30'000'000,
                                          60'000'000, 100'000'000, 150'000'000};

void add_counts(Findings& findings, const Study& counted) {
  if (counted.sampler() == nullptr || counted.blocks().empty()) return;
  const size_t launch = counted.main_launch();
  findings.kernel = counted.launches()[launch].kernel;
  findings.profile = counted.profile();
  findings.scale = static_cast<double>(counted.blocks().size()) /
                   static_cast<double>(std::max<size_t>(counted.sampled(), 1));
  findings.ptx = std::make_shared<const std::string>(counted.sampler()->ptx_of(launch));
  findings.source = counted.sampler()->source_of(launch);
}

std::vector<Rectangle> areas_of(const Study& study, const StudiedBlock& block) {
  constexpr size_t kMostAreas = 2048;
  const BlockMap& map = study.map();
  std::vector<Rectangle> areas;
  for (const Patch& patch : study.patches_of(block)) {
    for (const BlockMap::Projection& projection : map.projections) areas.push_back(projection.of(patch));
    for (int64_t cell = patch.x; cell < std::min(patch.x + patch.width, std::ssize(map.points)); ++cell) {
      const Point point = map.points[static_cast<size_t>(cell)];
      areas.push_back({point.x - 2, point.y - 2, point.x + 2, point.y + 2});
    }
  }
  areas.resize(std::min(areas.size(), kMostAreas));
  return areas;
}

void add_trace(Focus& focus, const Study& study, const StudiedBlock& block) {
  if (study.sampler() == nullptr) return;
  const auto thread = static_cast<unsigned>(std::max(focus.thread, 0));
  focus.trace = trace_block(study, block, thread);
  focus.warp = fmt::format("warp {} of block {}", thread / 32, to_string(study.index_of(block)));
}

Focus focus_on(const Study& study, const OverlayPicture& picture, Overlay overlay, Point pixel) {
  Focus focus{pixel};
  const auto owner = picture.owner_at(study, pixel);
  if (!owner) return focus;
  const StudiedBlock& block = study.blocks()[owner->block];
  const CoveredLaunch& launch = study.launch_of(block);
  const bool is_task = study.kernel().is_host_code();
  focus.own = areas_of(study, block);
  for (const Patch& patch : study.patches_of(block)) {
    if (patch.holds(owner->column, owner->row) && !is_task) focus.threads = threads_of(study, block, patch);
  }
  focus.thread = focus.threads.at(owner->column, owner->row);
  focus.lines.push_back(is_task ? fmt::format("Task {}", block.number)
                                : "blockIdx " + to_string(study.index_of(block)));
  if (study.launches().size() > 1)
    focus.lines.back() += fmt::format(", in launch {} of {}", block.launch + 1, study.launches().size());
  if (focus.thread != ThreadTable::kNone) {
    focus.lines.push_back("threadIdx " +
                          to_string(launch.geometry.block.position(static_cast<uint64_t>(focus.thread))));
    focus.lines.push_back(fmt::format("Warp {}, lane {}", focus.thread / 32, focus.thread % 32));
  }
  if (overlay != Overlay::blocks) {
    // The picture may show a neighbour's figure, but this one is the block's own.
    const double value =
        study.sampler() != nullptr
            ? value_of(overlay, study.sampler()->run_block(block.launch, study.index_of(block)).total).ratio()
            : picture.values[owner->block].ratio();
    focus.lines.push_back(describe_value(study, overlay, value));
    if (!launch.times.empty())
      focus.lines.back() += fmt::format(", on {} {}", study.device().is_host ? "thread" : "SM",
                                        launch.times[block.number].unit);
  }
  add_trace(focus, study, block);
  return focus;
}

}  // namespace

StudyThread::~StudyThread() {
  {
    const Lock lock(mutex_);
    is_ending_ = true;
  }
  stop();
  thread_.join();
}

void StudyThread::start(StudySubject subject, std::future<std::any> state, Overlay overlay,
                        bool counts_lines) {
  replace(Request{std::move(subject), std::move(state), overlay, counts_lines});
}

void StudyThread::stop() {
  replace(std::nullopt);
}

void StudyThread::replace(std::optional<Request> request) {
  const Lock lock(mutex_);
  request_ = std::move(request);
  is_outdated_ = true;
  pixel_.reset();
  findings_.reset();
  focus_.reset();
  changed_.notify_all();
}

void StudyThread::point_at(Point pixel) {
  const Lock lock(mutex_);
  pixel_ = pixel;
  changed_.notify_all();
}

std::shared_ptr<const Findings> StudyThread::findings() const {
  const Lock lock(mutex_);
  return findings_;
}

std::shared_ptr<const Focus> StudyThread::focus() const {
  const Lock lock(mutex_);
  return focus_;
}

template <class Result>
void StudyThread::publish(std::shared_ptr<const Result>& place, Result result) {
  const Lock lock(mutex_);
  if (!is_outdated_) place = std::make_shared<const Result>(std::move(result));
  wake_();
}

void StudyThread::run() {
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 10);  // this thread, and those that it starts
  for (Lock lock(mutex_);; lock.lock()) {
    changed_.wait(lock, [this] { return is_ending_ || request_; });
    if (is_ending_) return;
    Request request = *std::exchange(request_, std::nullopt);
    is_outdated_ = false;
    lock.unlock();
    try {
      serve(request);
    } catch (const std::exception& error) {
      publish(findings_, {.problem = error.what(), .is_final = true});
    }
    malloc_trim(0);
  }
}

void StudyThread::serve(Request& request) {
  while (request.state.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
    if (is_outdated_) return;
  }
  request.subject.state = request.state.get();
  const Overlay overlay = request.overlay;
  const std::unique_ptr<Study> study = run_study(request.subject, overlay, is_outdated_);
  std::unique_ptr<Study> own_count;
  if (study->sampler() == nullptr && request.counts_lines && sampler_problem().empty())
    own_count = std::make_unique<Study>(request.subject, Study::Method::sampled, is_outdated_);
  Study& counted = own_count ? *own_count : *study;
  const bool shows_sample =
      study->sampler() != nullptr && overlay != Overlay::blocks && overlay != Overlay::none;

  std::optional<OverlayPicture> picture;
  bool is_final = false;
  for (size_t round = 0; !is_outdated_;) {
    if (!is_final) {
      counted.sample(kRounds.at(round));
      is_final = !shows_sample || ++round == kRounds.size() || study->sampled() == study->blocks().size();
      if (is_outdated_) return;
      picture.emplace(*study, overlay);
      Findings findings{picture->layer, describe_method(*study, overlay), describe_totals(*study, overlay),
                        describe_value(*study, overlay, picture->hottest)};
      if (overlay == Overlay::cost) findings.chart = chart_units(*study);
      add_counts(findings, counted);
      findings.is_final = is_final;
      if (!focus() && !counted.blocks().empty()) {
        Focus middle;
        add_trace(middle, counted, counted.blocks()[counted.blocks().size() / 2]);
        publish(focus_, std::move(middle));
      }
      publish(findings_, std::move(findings));
    }
    Lock lock(mutex_);
    if (is_final) changed_.wait(lock, [this] { return is_outdated_ || pixel_; });
    const std::optional<Point> pixel = std::exchange(pixel_, std::nullopt);
    lock.unlock();
    if (!pixel) continue;
    Focus pointed = focus_on(*study, *picture, overlay, *pixel);
    if (const auto before = focus(); before && pointed.warp.empty()) {
      pointed.warp = before->warp;
      pointed.trace.requests = before->trace.requests;
    }
    publish(focus_, std::move(pointed));
  }
}

}  // namespace hatviz

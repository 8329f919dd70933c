#include "app/window/window.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <csignal>

#include "app/core/capabilities/user_code.hpp"
#include "app/jobs/command_line.hpp"
#include "app/window/platform/desktop_window.hpp"
#include "app/window/platform/exit_watch.hpp"
#include "app/window/probe.hpp"
#include "interop/kernel_interrupt.hpp"
#include "support/error.hpp"
#include "support/timeline.hpp"

namespace hatviz {
namespace {

constexpr double kSaveDelayMs = 1000;

/// Runs frames only while something changes, and no faster than the cap.
class FrameLoop {
 public:
  FrameLoop(const WindowRequest& request, DesktopWindow& window, WindowState& state,
            SettingsFile& settings_file)
      : request_(request),
        window_(window),
        state_(state),
        settings_file_(settings_file),
        frame_ms_(1e3 / request.max_fps.value_or(window.refresh_rate())),
        settings_(settings_file.restored()) {}

  void run() {
    while (!is_over()) {
      const bool is_minimised = window_.is_minimised();
      state_.engine.suspend(is_minimised);
      if (!is_minimised) frame();
      probe_.write(state_, frames_drawn_, is_minimised);
      if (!is_over()) wait(is_minimised ? INFINITY : request_.job.frames ? 0 : state_.idle_ms());
    }
    state_.flush_screenshot();
    save();
  }

 private:
  bool is_over() const {
    return window_.should_close() || state_.wishes.quit || ExitWatch::signal() != 0 ||
           (request_.job.frames && frames_drawn_ >= static_cast<uint64_t>(*request_.job.frames));
  }

  void frame() {
    const timeline::Span span(timeline::Track::frames, "frame");
    const double now_ms = clock_.elapsed_ms();
    next_frame_ms_ = std::clamp(next_frame_ms_ + frame_ms_, now_ms + frame_ms_ / 2, now_ms + frame_ms_);
    had_input_ = !state_.input.empty();
    const std::vector<std::string> dropped = window_.take_dropped_files();
    if (!dropped.empty()) state_.open_files({dropped.begin(), dropped.end()});
    const Size size = window_.framebuffer_size();
    if (size.empty()) return;
    const bool changed = state_.update(size, window_.display_scale());
    if (window_.take_damage() || changed || request_.job.frames) {
      state_.paint();
      window_.swap_buffers();
      ++frames_drawn_;
    }
    note_settings();
    window_.set_title(fmt::format("{} - hatviz", state_.session.example().title));
    window_.set_pointer_shape(ImGui::GetMouseCursor());
    window_.set_full_screen(state_.wishes.full_screen);
  }

  void wait(double idle_ms) {
    if (unsaved_ && unsaved_->elapsed_ms() >= kSaveDelayMs) save();
    Desktop::wait(unsaved_ ? std::min(idle_ms, kSaveDelayMs - unsaved_->elapsed_ms()) : idle_ms);
    // The first input after a pause does not wait behind a frame that only showed progress.
    const auto input_goes_first = [this] {
      return !request_.max_fps && !had_input_ && !state_.input.empty();
    };
    while (clock_.elapsed_ms() < next_frame_ms_ && !is_over() && !input_goes_first())
      Desktop::wait(next_frame_ms_ - clock_.elapsed_ms());
  }

  void note_settings() {
    Settings now{window_.ordinary_size(),
                 window_.is_maximised(),
                 state_.layout.show_panels,
                 state_.layout.show_preview,
                 std::string(state_.session.example().name),
                 state_.opener.params_to_remember(),
                 state_.gui.remembered};
    if (now == settings_) return;
    settings_ = std::move(now);
    unsaved_.emplace();
  }

  void save() {
    if (!std::exchange(unsaved_, std::nullopt)) return;
    state_.writer.add([&file = settings_file_, &notices = state_.notices, settings = settings_] {
      file.save(settings);
      for (const std::string& note : file.take_notes()) notices.complain(note);
    });
  }

  const WindowRequest& request_;
  DesktopWindow& window_;
  WindowState& state_;
  SettingsFile& settings_file_;
  Probe probe_;
  const double frame_ms_;
  const Stopwatch clock_;
  double next_frame_ms_ = 0;
  bool had_input_ = false;
  uint64_t frames_drawn_ = 0;
  Settings settings_;
  std::optional<Stopwatch> unsaved_;  ///< since the last change
};

/// The job that renders what the window shows.
RenderJob job_at_close(RenderJob job, const WindowState& state) {
  const Scene scene = state.scene();
  const Example& example = state.session.example();
  // The window shows only views that the user has agreed to, so their files need no further warning.
  job.inputs.reach = {.named = job.inputs.reach.named, .withheld = scene.trust.withheld};
  job.inputs.warning.clear();
  if (std::exchange(job.example, &example) != &example) {
    job.inputs.flags.clear();
    job.keyframes.clear();
  }
  job.params = scene.params;
  if (!scene.size
           .empty()) {  // --resolution gives the window's size, and so the result's, with or without panels
    job.resolution = state.size();
    job.params = example.navigator->resized(scene, state.size());
  }
  job.time = scene.time;
  job.device.request.backend = state.engine.device().backend;
  job.device.request.index = state.engine.device().index;
  job.device.request.work = work_for(example, scene.params);
  if (!job.runs_all_kernels()) job.device.kernel = state.engine.kernel(example).name;
  job.device.edit = state.engine.edit();
  job.device.present = state.engine.route_choice();
  return job;
}

/// Only a new process can have CUDA again.
[[noreturn]] void restart(const RenderJob& job) {
  std::vector<std::string> words = arguments_for(*job.example, job.scene());
  words.insert(words.begin(), "hatviz");
  words.emplace_back("--window");
  words.push_back("--backend=" + job.device.request.backend);
  words.push_back(fmt::format("--device={}", job.device.request.index.value_or(0)));
  std::vector<char*> arguments(words.size() + 1);
  std::transform(words.begin(), words.end(), arguments.begin(),
                 [](std::string& word) { return word.data(); });
  std::fflush(nullptr);
  std::error_code error;
  execv(fs::read_symlink("/proc/self/exe", error).c_str(), arguments.data());
  throw BackendError("cannot restart. Start hatviz again by hand");
}

}  // namespace

int run_window(const WindowRequest& request, const Epilogue& epilogue) {
  // Threads come and go with devices, and malloc_trim() leaves up to 64 MB in the heap of each.
  mallopt(M_ARENA_MAX, 1);
  const RenderJob& job = request.job;
  SettingsFile settings_file(config_folder());
  const Settings& restored = settings_file.restored();
  DesktopWindow window(job.resolution ? job.resolution : restored.window_size, !job.resolution,
                       restored.maximised && !job.resolution);
  RenderJob closing;
  bool wants_restart = false;
  bool has_failed = false;
  bool has_opened_input = true;
  {
    std::optional<KernelDeadline> deadline;  // it outlives the worker, which waits for its kernel
    WindowState state(request, restored, config_folder(), Desktop::wake);
    const ExitWatch watch(Desktop::wake, [&] { settings_file.end_run(); });
    print_settings(job, to_text(window.framebuffer_size()),
                   state.engine.kernel(state.session.example()).name);
    for (const std::string& note : settings_file.take_notes()) state.notices.complain(note);
    window.show(state.input);
    FrameLoop(request, window, state, settings_file).run();
    window.hide();
    deadline.emplace(std::chrono::seconds(2));
    closing = job_at_close(job, state);
    wants_restart = state.wishes.restart;
    has_opened_input = state.opener.has_opened_input();
    has_failed = state.engine.status().failure.has_value();
  }
  settings_file.end_run();
  if (ExitWatch::signal() != 0) std::raise(ExitWatch::signal());
  if (wants_restart) restart(closing);
  if (!has_opened_input && job.asks_for_results())
    throw InputError(
        "the view was not opened, so nothing is written. --trust-source opens it without asking");
  return has_failed ? kExitBackendFailed : epilogue(closing);
}

}  // namespace hatviz

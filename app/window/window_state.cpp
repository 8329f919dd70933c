#include "app/window/window_state.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/core/capabilities/user_code.hpp"
#include "app/core/catalogue.hpp"
#include "app/jobs/command_line.hpp"
#include "app/window/picture_wait.hpp"
#include "app/window/screenshots.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

/// ImGui sizes a window from the frame before, and learns of hovering a frame late.
constexpr int kFramesToSettle = 3;
constexpr double kGestureMs = 700;

Session start_session(const WindowRequest& request, const Settings& restored, Notices& notices) {
  const RenderJob& job = request.job;
  const Example* last = find_example(restored.example);
  const bool is_chosen = request.example_is_named || request.view_is_given || last == nullptr;
  Session::ParamsByExample params = restored.params;
  const bool asks_first = needs_agreement(job);
  if (request.view_is_given && !asks_first)
    params.insert_or_assign(std::string(job.example->name), job.params);
  return {is_chosen ? *job.example : *last, std::move(params), asks_first ? 0 : job.time, notices};
}

}  // namespace

WindowState::WindowState(const WindowRequest& request, const Settings& restored, const fs::path& config,
                         const std::function<void()>& wake)
    : notices(wake),
      recovery(config, notices),
      session(start_session(request, restored, notices)),
      engine(request.job.device, *request.job.example, wake),
      opener(request.job, session, keyframes, notices),
      bookmarks(config, notices),
      inspection{request.job.outputs.overlay, request.job.device.request.gpu},
      extensions({gui, session, engine, notices, recovery, *this, writer, bookmarks, opener, keyframes,
                  inspection, layout.show_panels, gui.remembered, config,
                  !config.empty() && restored.example.empty(), wake}),
      fixed_scale_(request.job.outputs.ui_scale) {
  gui.remembered = restored.layout;
  layout.show_panels = restored.show_panels;
  layout.show_preview = restored.show_preview;
}

// Panels grow with a large window even if the display claims no scale, as X servers often do, and shrink
// again where they would leave no room for the picture.
float WindowState::choose_scale(float display_scale) const {
  if (fixed_scale_) return static_cast<float>(*fixed_scale_);
  const auto times = [this](double width, double height) {
    return static_cast<float>(std::floor(4 * std::min(size_.width / width, size_.height / height)) / 4);
  };
  return std::clamp(std::min(std::max(display_scale, times(1920, 1000)), times(640, 480)), 1.0F, 4.0F);
}

bool WindowState::update(Size framebuffer_size, float display_scale) {
  const bool is_resized = std::exchange(size_, framebuffer_size) != framebuffer_size;
  const double seconds = std::exchange(since_update_, {}).elapsed_ms() / 1e3;
  engine.collect();
  for (const auto& extension : extensions.all()) extension->begin_frame();
  if (was_animating_ && !is_capture) advance_time(seconds);

  const bool has_input = !input.empty();
  const std::vector<Keystroke> keystrokes = input.feed();
  gui.begin_frame(size_, choose_scale(display_scale));
  const bool is_new_gesture = ImGui::IsMouseClicked(ImGuiMouseButton_Left) ||
                              (!ImGui::IsAnyMouseDown() && since_input_.elapsed_ms() > kGestureMs);
  if (is_new_gesture && !extensions.treatment().continues_gesture) session.end_gesture();
  if (ImGui::GetIO().MouseWheel != 0 || !keystrokes.empty()) since_input_.restart();
  take_keys(keystrokes);
  gui.keystrokes = keystrokes;
  layout.divide(size_);
  session.resize({static_cast<int>(picture_area().width()), static_cast<int>(picture_area().height())});
  layout.draw();
  for (const auto& extension : extensions.all()) extension->end_frame(seconds);
  order_picture();
  report_problems();
  was_animating_ = session.is_animating();

  const uint64_t pictures = engine.picture(kMainCanvas).count() + engine.picture(kPreviewCanvas).count();
  const bool has_new_picture = std::exchange(pictures_painted_, pictures) != pictures;
  const auto old_layers =
      std::exchange(layers_, engine.picture(kMainCanvas).layers(session.example(), scene()));
  const bool changed = gui.end_frame() || is_resized || has_new_picture || layers_ != old_layers;
  const bool has_just_woken = frames_to_settle_ == 0;
  frames_to_settle_ = changed || has_input || has_just_woken ? kFramesToSettle : frames_to_settle_ - 1;
  return changed;
}

void WindowState::advance_time(double seconds) {
  double step = std::min(seconds, 1.0);
  for (const Extension* extension : extensions.active()) step = extension->time_step(step);
  session.advance(step);
}

std::vector<Wait> WindowState::waits() {
  std::vector<Wait> all = treatment().waits;
  recorder_.add_waits(all);
  if (recorder_.is_recording()) gui.wake_in(500);
  if (auto wait = picture_wait(gui, engine, session); wait && !treatment().waits_for_news)
    all.push_back(std::move(*wait));
  return all;
}

Scene WindowState::scene() const {
  Scene scene = session.scene();
  scene.trust = opener.trust();
  if (is_capture) return scene;
  scene.params = session.example().for_window(std::move(scene.params), first_device_);
  for (const Extension* extension : extensions.active()) extension->complete(scene);
  return scene;
}

SavedView WindowState::view_of(const Example& example, const Scene& shown) const {
  const std::shared_ptr<const CodeState> running = engine.code_state(example, shown.params);
  SavedView view{&example, running ? packed(example, shown, running.get()) : shown.params, shown.size,
                 shown.time};
  if (engine.edit())
    view.rendered_by = fmt::format("{}/{} (edited)", engine.device().backend, engine.kernel(example).name);
  return view;
}

void WindowState::open_files(const std::vector<fs::path>& paths) {
  notices.attempt([&] {
    if (std::error_code error; fs::is_other(paths.front(), error))
      throw InputError(fmt::format("'{}' is a device or a pipe, not a file", paths.front().string()));
    if (std::ranges::none_of(extensions.active(),
                             [&](Extension* extension) { return extension->open(paths); }))
      opener.open(paths);
    for (const auto& extension : extensions.all()) extension->note_opened(paths.front());
  });
}

void WindowState::flush_screenshot() {
  const Picture::Layer* newest = engine.picture(kMainCanvas).newest();
  if (std::exchange(screenshot_due_, std::nullopt) && newest != nullptr)
    save_screenshot(*newest, view_of(*newest->example, newest->scene), writer, notices);
}

void WindowState::paint() {
  // A video keeps its size when a panel changes the picture's.
  recorder_.look(size_, [this](Size video) {
    const double scale = 1.0 * video.height / session.size().height;
    paint_picture(video, scale, {std::round((video.width - scale * session.size().width) / 2), 0});
  });
  paint_picture(size_, 1, {picture_area().low.x, picture_area().low.y});
  gui.paint();
}

void WindowState::paint_picture(Size target, double scale, Point corner) {
  painter_.clear(target);
  for (const Picture::Placed& layer : layers_)
    painter_.paint(*layer.texture, scale * layer.scale,
                   {scale * layer.shift.x + corner.x, scale * layer.shift.y + corner.y});
}

double WindowState::idle_ms() const {
  const bool is_busy = frames_to_settle_ > 0 || !input.empty() ||
                       (was_animating_ && !engine.status().failure && !extensions.treatment().waits_for_news);
  return is_busy ? 0 : gui.wake_ms();
}

void WindowState::take_keys(const std::vector<Keystroke>& keystrokes) {
  const auto is_keyboard_free = [this] { return !ImGui::GetIO().WantTextInput && !treatment().has_dialog; };
  for (const InputEvent& event : input.fed_keys()) {
    for (const auto& extension : extensions.all()) extension->take_key(event, is_keyboard_free());
  }
  for (const Keystroke& keystroke : keystrokes) {
    const auto action = action_for(keystroke);
    if (!action || (is_plain(keystroke) && is_keyboard_free() && extensions.treatment().takes_plain_keys))
      continue;
    // F3 is the editor's next match.
    const bool passes_text = keystroke.control ? action == Action::save_code || action == Action::editor ||
                                                     action == Action::palette || action == Action::quit
                                               : !is_plain(keystroke) && action != Action::dismiss &&
                                                     action != Action::export_work;
    const bool is_taken = treatment().has_dialog ? action == Action::dismiss || action == Action::quit
                                                 : !ImGui::GetIO().WantTextInput || passes_text;
    if (is_taken) perform(*action);
  }
}

void WindowState::order_picture() {
  if (screenshot_due_ && (engine.status().complete || session.paused() || session.is_animating() ||
                          engine.status().failure || *screenshot_due_ != session.params())) {
    flush_screenshot();
  }
  const bool was_complete = engine.status().complete;
  constexpr double kSharpEnough = 2;
  const Engine::Status& status = engine.status();
  if (!treatment().finishes_pictures || status.coarseness <= kSharpEnough || status.failure ||
      !engine.has_order())
    engine.want(kMainCanvas, session.example(), scene());
  if (keeps_timing && extensions.treatment().can_repeat && !session.paused() && engine.status().measured)
    engine.repeat();
  if (was_complete != engine.status().complete) gui.wake_in(0);  // the panels were laid out before this order
}

void WindowState::report_problems() {
  for (std::string& warning : engine.take_warnings()) notices.complain(std::move(warning));
  if (const auto& measurement = engine.measurement()) {
    const std::string before = std::exchange(last_remark_, measurement->remark);
    for (const std::string& remark : split(last_remark_, '\n')) {
      if (before.find(remark) == std::string::npos) notices.complain(remark);
    }
  }
  const auto& failure = engine.status().failure;
  if (failure && !had_failure_) {
    if (reported_failures_.insert(failure->message).second) warn(failure->message);
    gui.wake_in(0);
  }
  had_failure_ = failure.has_value();
}

std::string_view WindowState::describe(Action action) const {
  const Navigator& navigator = *session.example().navigator;
  const Treatment now = treatment();
  if (const auto offered = now.actions.find(action); offered != now.actions.end() && !offered->second.empty())
    return offered->second;
  if (action == Action::pick) return navigator.pick_help();
  const bool moves = action >= Action::zoom_in && action <= Action::down;
  if (moves && !navigator.zooms()) return "";
  if (action == Action::preview && !navigator.preview({Params(session.example().parameters), {1, 1}}, {}))
    return "";
  return info_of(action).is_optional && !now.actions.contains(action) ? "" : info_of(action).description;
}

void WindowState::perform(Action action) {
  constexpr double kStep = 0.1;
  constexpr double kNotchesPerKey = 2;
  if (std::ranges::any_of(extensions.active(),
                          [&](Extension* extension) { return extension->perform(action); }))
    return;
  const Size size = session.size();
  const Navigator& navigator = *session.example().navigator;
  const auto move = [&](double x, double y) {
    const double step = std::round(kStep * size.height);
    session.change(navigator.panned(session.scene(), {x * step, y * step}), "arrows");
  };
  const auto zoom = [&](double notches) {
    session.change(navigator.zoomed(session.scene(), {size.width / 2.0, size.height / 2.0}, notches),
                   "zoom keys");
  };
  // clang-format off
  switch (action) {
    case Action::left: return move(1, 0);
    case Action::right: return move(-1, 0);
    case Action::up: return move(0, 1);
    case Action::down: return move(0, -1);
    case Action::zoom_in: return zoom(kNotchesPerKey);
    case Action::zoom_out: return zoom(-kNotchesPerKey);
    case Action::pick: return session.pick();
    case Action::step: return session.step();
    case Action::rewind: return session.seek(0);
    case Action::undo: return session.undo();
    case Action::redo: return session.redo();
    case Action::reset: return session.reset();
    case Action::bookmark: return bookmarks.add(session, "");
    case Action::record: return is_recording() ? recorder_.stop() : recorder_.start(session.example().name, size);
    case Action::panels: layout.show_panels = !layout.show_panels; return;
    case Action::preview: layout.show_preview = !layout.show_preview; return;
    case Action::help: layout.show_help = !layout.show_help; return;
    case Action::full_screen: wishes.full_screen = !wishes.full_screen; return;
    case Action::quit: wishes.quit = true; return;
    // clang-format on
    case Action::pause:
      session.set_paused(!session.paused());
      return session.paused() ? engine.hold() : engine.release();
    case Action::save_code:  // Ctrl+S, with no code on show
    case Action::screenshot:
      flush_screenshot();
      screenshot_due_ = session.params();
      if (!engine.status().complete && !session.paused() && !session.is_animating()) {
        notices.say("The screenshot is saved when the picture is finished");
      }
      return;
    case Action::copy_command:
      return notices.attempt([this] {  // a file that the view names may have changed
        ImGui::SetClipboardText(command_for(session.example(), scene()).c_str());
        notices.say("Copied the command that renders this view");
      });
    case Action::dismiss:
      if (!ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) wishes.full_screen = false;
      layout.show_help = false;
      opener.answer(false);
      return gui.close_lists();
    default:
      return;  // an optional action that this example lacks
  }
}

}  // namespace hatviz

// The timeline: it plays and scrubs the storyboard in the window, and edits its keyframes.
#include <fmt/core.h>

#include <algorithm>

#include "app/core/capabilities/clock.hpp"
#include "app/core/capabilities/ladder.hpp"
#include "app/core/capabilities/user_code.hpp"
#include "app/window/extension.hpp"
#include "app/window/keyframe_list.hpp"
#include "app/window/timeline/track.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

constexpr std::array<std::string_view, kEaseNames.size()> kEaseTitles{"Even", "Ease in", "Ease out",
                                                                      "Ease both"};

class TimelineExtension final : public Extension {
 public:
  using Extension::Extension;

  bool is_active() const override { return capability<Ladder>() == nullptr; }

  void begin_frame() override { follow_storyboard(); }

  void end_frame(double seconds) override {
    keyframes.save_changes();
    follow_storyboard();
    if (is_playing_ && (!can_play() || session.params() != left_at_ || session.paused())) is_playing_ = false;
    if (!is_playing_) return;
    playhead_ += std::exchange(has_just_started_, false) ? 0 : std::min(seconds, 0.25);
    if (board_->loops) playhead_ = std::fmod(playhead_, moments_.back());
    go_to(std::min(playhead_, moments_.back()));
    if (playhead_ >= moments_.back()) stop();
    gui.wake_in(0);
  }

  void probe(std::map<std::string, Value>& facts) const override {
    std::vector<std::string> texts;
    texts.reserve(moments_.size());
    for (const double moment : moments_) texts.push_back(fmt::format("{:g}", moment));
    facts.insert({{"moments", join(texts, " ")}, {"playhead", playhead_}, {"playing", is_playing_}});
  }

  void describe(Treatment& treatment) const override {
    treatment.actions.insert({{Action::keyframe, ""}, {Action::timeline, ""}});
    if (can_play()) treatment.actions[Action::play_film] = "";
    if (is_shown_ && chosen_) treatment.actions[Action::delete_keyframe] = "";
    if (is_shown_) treatment.bottom_bar_height += 80;
    treatment.continues_gesture |= is_playing_;
  }

  double time_step(double seconds) const override { return is_playing_ ? 0 : seconds; }

  void add_tools(std::vector<Tool>& tools) const override {
    tools.insert(std::ranges::find(tools, Action::copy_command, &Tool::action),
                 {Action::timeline, Icon::film, is_shown_ ? theme::kAccent : theme::kDim});
  }

  bool perform(Action action) override {
    follow_storyboard();
    if (action == Action::dismiss && is_playing_) stop();
    if (action == Action::timeline) {
      is_shown_ = !is_shown_ || !show_panels;
      show_panels = true;
    } else if (action == Action::keyframe) {
      notices.attempt([this] { add(); });
    } else if (action == Action::pause &&
               (is_playing_ || (is_held_ && can_play() && session.params() == left_at_))) {
      is_playing_ ? stop() : play();
      is_held_ = !is_playing_;
    } else if (action == Action::play_film) {
      is_playing_ ? stop() : play();
    } else if (action == Action::delete_keyframe && is_shown_ && chosen_) {
      edit([this](Storyboard& board) { board.remove(*std::exchange(chosen_, std::nullopt), moments_); });
    } else {
      return false;
    }
    return true;
  }

  void draw_bottom_bar() override {
    if (!is_shown_) return;
    follow_storyboard();
    ImGui::Dummy({0, 0});
    draw_transport();
    if (!board_) {
      ImGui::Spacing();
      return paragraph(
          "A film passes through its keyframes. Press K to make this view the first, go somewhere else, and "
          "press K again.",
          theme::kDim);
    }
    if (chosen_) draw_chosen(*chosen_);
    if (!board_) return;
    const Track::Use use = track_.draw(gui, *board_, moments_, chosen_, playhead_);
    if (use.moved)
      edit([&](Storyboard& board) { chosen_ = board.move(use.moved->index, use.moved->moment, moments_); });
    if (use.clicked) chosen_ = use.clicked;
    if (!use.clicked && !use.scrubbed) return;
    go_to(use.clicked ? moments_[*use.clicked] : *use.scrubbed);
    stop();
  }

 private:
  bool can_play() const { return sequence_ && moments_.size() > 1; }

  /// Anything may have changed it: an edit, undo, a file, or another example.
  void follow_storyboard() {
    const auto board = keyframes.current() != nullptr ? session.storyboard() : nullptr;
    if (board == board_ && size_ == session.size()) return;
    if (board && (!board_ || board->file != board_->file)) {
      is_shown_ = true;
      playhead_ = 0;
      chosen_.reset();
    }
    if (board_ && board_->example != &session.example() && !board) is_shown_ = false;
    const bool is_new = std::exchange(board_, board) != board;
    size_ = session.size();
    sequence_.reset();
    moments_.clear();
    if (!board_ || chosen_ >= board_->keyframes.size()) chosen_.reset();
    if (!board_) return;
    try {
      moments_ = sequence_.emplace(board_->sequence(size_.empty() ? kDefaultResolution : size_)).moments();
    } catch (const InputError& error) {
      if (is_new) notices.complain(error.what());
      for (size_t i = 0; i < board_->keyframes.size(); ++i) moments_.push_back(static_cast<double>(i));
    }
    playhead_ = std::min(playhead_, moments_.back());
  }

  void edit(const std::function<void(Storyboard&)>& change) {
    Storyboard board = *board_;
    const bool carries_playhead = chosen_ && playhead_ == moments_[*chosen_];
    const auto runs_forward = [&] { return std::ranges::is_sorted(board.keyframes, {}, &Keyframe::time); };
    const bool ran_forward = runs_forward();
    change(board);
    if (ran_forward && !runs_forward())
      notices.say(
          "A film's clock cannot run back. A keyframe from an earlier time keeps its view, and time runs on");
    session.set_storyboard(std::move(board));
    follow_storyboard();
    if (carries_playhead && chosen_) playhead_ = moments_[*chosen_];
  }

  Keyframe keyframe_of_view(std::optional<Size> resolution) const {
    const SavedView view = host.view();
    const Size shown = view.resolution.value();
    return {.params = session.example().navigator->resized({view.params, shown}, resolution.value_or(shown)),
            .time = session.example().animates(view.params) ? view.time : 0,
            .centres_early = true};
  }

  /// A film runs one piece of code, which is the one on show.
  void carry_code(const Params& shown, Params& state) const {
    if (const auto* code = capability<UserCode>()) code->carry_code({shown, {}}, state);
  }

  /// A state that no film could reach from the others begins a new one.
  void add() {
    const Example& example = session.example();
    const Keyframe keyframe = keyframe_of_view(board_ ? board_->resolution : std::nullopt);
    if (!board_ || starts_again(example, board_->keyframes.back().params, keyframe.params)) {
      session.set_storyboard(
          {.example = &example, .resolution = session.size(), .keyframes = {keyframe_of_view({})}});
      follow_storyboard();
      chosen_ = 0;
      return;
    }
    if (board_->keyframes.size() > kMostKeyframes)
      throw InputError(fmt::format("a film has at most {} keyframes", kMostKeyframes));
    const size_t count = board_->keyframes.size();
    const bool is_between = playhead_ < moments_[count - 1] && std::ranges::count(moments_, playhead_) == 0;
    edit([&](Storyboard& board) {
      for (Keyframe& other : board.keyframes) carry_code(keyframe.params, other.params);
      if (is_between) return void(chosen_ = board.insert(keyframe, playhead_, moments_));
      board.keyframes.push_back(keyframe);
      chosen_ = count;
    });
    playhead_ = moments_[chosen_.value_or(0)];
    is_shown_ = true;
  }

  void go_to(double moment) {
    playhead_ = moment;
    is_held_ = false;
    if (!sequence_) return;
    Scene scene = sequence_->at_moment(moment);
    const Example& example = session.example();
    const Params defaults(example.parameters);
    // Assigning drops stored code that equals its files, which can then still be edited.
    notices.attempt([&] {
      if (!starts_again(example, scene.params, session.params())) carry_code(session.params(), scene.params);
      session.change(example.assign(defaults, example.changes(defaults, scene.params)), "timeline");
    });
    session.seek(scene.time);
    left_at_ = session.params();
  }

  void play() {
    if (!can_play()) return notices.say("A film needs two keyframes. K adds this view as one");
    session.end_gesture();
    session.set_paused(false);
    engine.release();
    go_to(playhead_ < moments_.back() ? playhead_ : 0);
    is_playing_ = has_just_started_ = true;
  }

  /// The example's own clock stays with the playhead.
  void stop() {
    is_playing_ = false;
    if (session.is_animating()) session.set_paused(true);
  }

  void tool(Action action, Icon icon, bool is_enabled) {
    const float side = ImGui::GetFrameHeight();
    const ActionInfo& info = info_of(action);
    if (icon_button(gui, info.name, icon, {side, side}, is_enabled ? theme::kText : theme::kFaint))
      perform(action);
    gui.tooltip(info.description, info.keys_label);
  }

  void draw_transport() {
    const float side = ImGui::GetFrameHeight();
    tool(Action::play_film, is_playing_ ? Icon::pause : Icon::play, can_play());
    ImGui::SameLine(0, 0);
    const ImU32 colour = !board_ ? theme::kFaint : board_->loops ? theme::kAccent : theme::kDim;
    if (icon_button(gui, "loop film", Icon::loop, {side, side}, colour) && board_)
      edit([](Storyboard& board) { board.loops = !board.loops; });
    gui.tooltip("Loop: go back to the first keyframe, and start again");
    ImGui::SameLine(0, 0);
    tool(Action::keyframe, Icon::plus, true);
    if (!board_) return;
    ImGui::SameLine();
    ImGui::Dummy({gui.px(94), side});
    draw_text(ImGui::GetItemRectMin() + ImVec2(0, ImGui::GetStyle().FramePadding.y), gui.px(94),
              fmt::format("{:.1f} / {:.1f} s", playhead_, moments_.back()), theme::kDim);
    gui.tooltip("Where the playhead is, and the film's length");
  }

  void draw_chosen(size_t index) {
    const Keyframe keyframe = board_->keyframes[index];
    const float width = gui.px(index > 0 ? 268 : 100);
    const std::string title = fmt::format("Keyframe {}", index + 1);
    ImGui::SameLine();
    const float spare = ImGui::GetContentRegionAvail().x - width;
    ImGui::Dummy({std::max(0.0F, spare), ImGui::GetFrameHeight()});
    if (spare >= width_of(title))
      draw_text(ImGui::GetItemRectMin() + ImVec2(spare - width_of(title), ImGui::GetStyle().FramePadding.y),
                FLT_MAX, title, theme::kAccent);
    if (index > 0) {
      ImGui::SameLine();
      draw_seconds(index, keyframe);
      ImGui::SameLine();
      draw_ease(index, keyframe);
    }
    ImGui::SameLine();
    if (button(gui, "Update", false, gui.px(64))) notices.attempt([&] { update(index); });
    gui.tooltip("Gives this keyframe the view on show");
    ImGui::SameLine();
    tool(Action::delete_keyframe, Icon::bin, true);
  }

  void draw_seconds(size_t index, const Keyframe& keyframe) {
    const std::string hint = fmt::format("{:.3g} s", moments_[index] - moments_[index - 1]);
    const std::string text = keyframe.seconds ? to_text(*keyframe.seconds) : "";
    const auto entry =
        text_field(gui, "keyframe seconds", text, gui.px(58), hint.c_str(), keyframe.seconds ? hint : "");
    gui.tooltip("Seconds from the keyframe before. Later ones move with it",
                "Leave it empty for a pace that suits the step");
    if (!entry) return;
    const std::optional<double> seconds = parse_real(trim(entry->text));
    if (trim(entry->text).empty() || (seconds >= kKeyframeSeconds.low && seconds <= kKeyframeSeconds.high))
      return edit([&](Storyboard& board) { board.keyframes[index].seconds = seconds; });
    notices.complain(fmt::format("a keyframe takes from {:g} to {:g} seconds, not {}", kKeyframeSeconds.low,
                                 kKeyframeSeconds.high, quote(entry->text)));
  }

  void draw_ease(size_t index, const Keyframe& keyframe) {
    const auto current = static_cast<size_t>(keyframe.ease);
    const DropDown list(gui, "ease", kEaseTitles.at(current), gui.px(98),
                        "Whether the way here starts slowly, ends slowly, or both");
    for (size_t i = 0; list && i < kEaseTitles.size(); ++i) {
      if (list_row(gui, fmt::format("ease: {}", kEaseNames.at(i)), {kEaseTitles.at(i), i == current}))
        edit([&](Storyboard& board) { board.keyframes[index].ease = static_cast<Ease>(i); });
    }
  }

  void update(size_t index) {
    const Keyframe shown = keyframe_of_view(board_->resolution);
    if (board_->keyframes.size() > 1 &&
        starts_again(session.example(), board_->keyframes[index].params, shown.params))
      throw InputError("this view is of another subject than the film. K begins a new film with it");
    edit([&](Storyboard& board) {
      for (Keyframe& other : board.keyframes) carry_code(shown.params, other.params);
      board.keyframes[index].params = shown.params;
      board.keyframes[index].time = shown.time;
    });
  }

  std::shared_ptr<const Storyboard> board_;  ///< null, or one with keyframes of the example on show
  Size size_;
  std::optional<Sequence> sequence_;
  std::vector<double> moments_;
  Track track_;
  std::optional<size_t> chosen_;
  double playhead_ = 0;
  Params left_at_;
  bool is_shown_ = false;
  bool is_playing_ = false;
  bool is_held_ = false;           ///< Space stopped the film, so Space goes on with it
  bool has_just_started_ = false;  ///< the frame before may have been long ago
};

}  // namespace

std::unique_ptr<Extension> make_timeline_extension(const WindowParts& parts) {
  return std::make_unique<TimelineExtension>(parts);
}

}  // namespace hatviz

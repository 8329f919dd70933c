// What the user is looking at, and the way back through their changes.
#pragma once

#include <deque>
#include <map>

#include "app/window/notices.hpp"
#include "app/window/storyboard.hpp"

namespace hatviz {

class Session {
 public:
  using ParamsByExample = std::map<std::string, Params, std::less<>>;

  Session(const Example& example, ParamsByExample remembered, double time, Notices& notices);

  const Example& example() const { return *now_.example; }
  const Params& params() const { return now_.params; }
  double time() const { return time_; }
  /// At the picture's size.
  Scene scene() const { return {now_.params, size_, time_}; }
  Size size() const { return size_; }
  void resize(Size size) { size_ = size; }
  /// Where it last was on the picture.
  Point pointer() const { return {pointer_fraction_.x * size_.width, pointer_fraction_.y * size_.height}; }
  void point_at(Point pixel) { pointer_fraction_ = {pixel.x / size_.width, pixel.y / size_.height}; }
  /// The latest parameters of each example that has been visited.
  const ParamsByExample& remembered() const { return remembered_; }

  Params last_params(const Example& example) const;

  /// Changes in a row that name the same gesture are undone together.
  void change(Params params, std::string_view gesture = {});
  /// Sets parameters as a user would. What is refused becomes a notice.
  void assign(const Assignments& values, std::string_view gesture = {});
  /// What a right click at the pointer does.
  void pick();
  /// Gives the parameters their defaults, but for those that choose what is shown.
  void reset();
  void end_gesture() { gesture_.clear(); }
  void open(const Example& example, Params params, double time);
  /// Goes to an example as it was left.
  void select(const Example& example);

  /// Null until there is one. Its changes are undone along with the view's.
  const std::shared_ptr<const Storyboard>& storyboard() const { return now_.storyboard; }
  void set_storyboard(Storyboard storyboard, bool is_undoable = true);

  bool can_undo() const { return !undo_.empty(); }
  bool can_redo() const { return !redo_.empty(); }
  void undo() { travel(undo_, redo_); }
  void redo() { travel(redo_, undo_); }

  bool paused() const { return paused_; }
  void set_paused(bool paused) { paused_ = paused; }
  bool is_animating() const { return !paused_ && example().animates(params()); }
  void advance(double seconds);
  void seek(double time) { time_ = time; }
  /// Pauses, and moves an example with a clock one step on.
  void step();

 private:
  struct State {
    const Example* example;
    Params params;
    std::shared_ptr<const Storyboard> storyboard{};
  };

  void step_to(State state, std::string_view gesture);
  void become(State state);
  void travel(std::deque<State>& from, std::deque<State>& to);

  Notices& notices_;
  ParamsByExample remembered_;
  State now_;
  std::deque<State> undo_;
  std::deque<State> redo_;
  std::string gesture_;
  double time_;
  bool paused_ = false;
  Size size_;
  Point pointer_fraction_{0.48, 0.45};
  Params pick_origin_;
};

}  // namespace hatviz

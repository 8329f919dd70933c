// What the user is looking at, and the way back through their changes.
#pragma once

#include <deque>
#include <map>

#include "app/examples/example.hpp"

namespace hatviz {

class Session {
 public:
  using ParamsByExample = std::map<std::string, Params, std::less<>>;

  Session(const ExampleInfo& example, ParamsByExample remembered, double time);

  const ExampleInfo& example() const { return *now_.example; }
  const Params& params() const { return now_.params; }
  Scene scene(Size size) const { return {now_.params, size, time_}; }
  /// The latest parameters of each example that has been visited.
  const ParamsByExample& remembered() const { return remembered_; }

  Params last_params(const ExampleInfo& example) const;

  /// Changes in a row that name the same gesture are undone together.
  void change(Params params, std::string_view gesture = {});
  void end_gesture() { gesture_.clear(); }
  void open(const ExampleInfo& example, Params params, double time);
  /// Goes to an example as it was left.
  void select(const ExampleInfo& example);

  bool can_undo() const { return !undo_.empty(); }
  bool can_redo() const { return !redo_.empty(); }
  void undo() { travel(undo_, redo_); }
  void redo() { travel(redo_, undo_); }

  bool paused() const { return paused_; }
  void set_paused(bool paused) { paused_ = paused; }
  bool is_animating() const { return !paused_ && example().animates(params()); }
  void advance(double seconds);
  void seek(double time) { time_ = time; }
  /// Pauses a simulation, one step on.
  void step();

 private:
  struct State {
    const ExampleInfo* example;
    Params params;
  };

  void step_to(State state, std::string_view gesture);
  void become(State state);
  void travel(std::deque<State>& from, std::deque<State>& to);

  ParamsByExample remembered_;
  State now_;
  std::deque<State> undo_;
  std::deque<State> redo_;
  std::string gesture_;
  double time_;
  bool paused_ = false;
};

}  // namespace hatviz

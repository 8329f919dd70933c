#include "app/window/session.hpp"

#include "app/io/saved_view.hpp"

namespace hatviz {
namespace {

constexpr size_t kMostUndoSteps = 1000;

}  // namespace

Session::Session(const ExampleInfo& example, ParamsByExample remembered, double time)
    : remembered_(std::move(remembered)), now_{&example, last_params(example)}, time_(time) {}

Params Session::last_params(const ExampleInfo& example) const {
  const auto found = remembered_.find(example.name);
  return found != remembered_.end() ? found->second : Params(example.parameters);
}

void Session::change(Params params, std::string_view gesture) {
  step_to({now_.example, std::move(params)}, gesture);
}

void Session::open(const ExampleInfo& example, Params params, double time) {
  step_to({&example, std::move(params)}, {});
  time_ = time;
}

void Session::select(const ExampleInfo& example) {
  step_to({&example, last_params(example)}, {});
}

void Session::advance(double seconds) {
  if (is_animating()) time_ = std::min(time_ + seconds, kLatestTime);
}

void Session::step() {
  paused_ = true;
  time_ += example().has_workbench() ? 1.0 / 60 : example().tick;
}

void Session::step_to(State state, std::string_view gesture) {
  if (state.params == now_.params) return;
  if (gesture.empty() || gesture != gesture_) undo_.push_back(now_);
  if (undo_.size() > kMostUndoSteps) undo_.pop_front();
  redo_.clear();
  gesture_ = gesture;
  become(std::move(state));
}

void Session::become(State state) {
  const auto starts_again = state.example->starts_again;
  if (state.example != now_.example || (starts_again != nullptr && starts_again(now_.params, state.params)))
    time_ = 0;
  now_ = std::move(state);
  remembered_.insert_or_assign(std::string(now_.example->name), now_.params);
}

void Session::travel(std::deque<State>& from, std::deque<State>& to) {
  if (from.empty()) return;
  to.push_back(now_);
  become(std::move(from.back()));
  from.pop_back();
  end_gesture();
}

}  // namespace hatviz

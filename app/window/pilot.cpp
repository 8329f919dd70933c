#include "app/window/pilot.hpp"

namespace hatviz {

void Pilot::start(Quest quest, const Session& session, Size size, Point pointer) {
  stop();
  quest_ = quest;
  left_at_ = session.params();
  search(*session.example().navigator, session.scene(size), pointer);
}

void Pilot::search(const Navigator& navigator, const Scene& scene, Point pointer) {
  search_ = std::async(std::launch::async, [this, &navigator, scene, pointer, quest = *quest_] {
    const auto keep_going = [this](const std::string& text) {
      const std::lock_guard lock(mutex_);
      doing_ = text;
      return !is_stopping_;
    };
    try {
      return navigator.seek(quest, scene, pointer, keep_going);
    } catch (const std::exception& error) {
      return Goal{.message = error.what()};
    }
  });
}

void Pilot::stop() {
  is_stopping_ = true;
  search_ = {};
  is_stopping_ = false;
  doing_.clear();
  quest_.reset();
  goals_.clear();
}

void Pilot::fly(Session& session, Size size, double seconds, bool may_move) {
  if (!quest_) return;
  if (session.params() != left_at_) return stop();
  const Navigator& navigator = *session.example().navigator;
  if (search_.valid() && search_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    Goal goal = search_.get();
    if (!goal.message.empty()) goal.params ? notices_.say(goal.message) : notices_.complain(goal.message);
    if (!goal.params) return stop();
    goals_.push_back(std::move(*goal.params));
  }
  const bool is_dive = quest_ == Quest::dive;
  // A dive looks one leg ahead, so that it need not pause between legs.
  if (is_dive && !search_.valid() && goals_.size() < 2)
    search(navigator, {goals_.empty() ? left_at_ : goals_.back(), size}, {});
  if (goals_.empty() || session.paused() || (is_dive && !may_move)) return;

  left_at_ = navigator.toward(session.scene(size), goals_.front(), std::min(seconds, 0.1), is_dive);
  session.change(left_at_, "flight");
  if (left_at_ != goals_.front()) return;
  goals_.pop_front();
  if (!is_dive) stop();
}

std::string Pilot::doing() const {
  const std::lock_guard lock(mutex_);
  return quest_ == Quest::landmark && goals_.empty() ? doing_ : "";
}

}  // namespace hatviz

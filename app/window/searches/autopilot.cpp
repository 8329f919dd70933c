#include "app/window/searches/autopilot.hpp"

namespace hatviz {

void Autopilot::start(SearchKind kind, const Session& session, Point pointer) {
  stop();
  kind_ = kind;
  left_at_ = session.params();
  search(*session.example().capability<Searches>(), session.scene(), pointer);
}

void Autopilot::search(const Searches& searches, const Scene& scene, Point pointer) {
  search_ = std::async(std::launch::async, [this, &searches, scene, pointer, kind = *kind_] {
    const auto keep_going = [this](const std::string& text) {
      const std::lock_guard lock(mutex_);
      doing_ = text;
      return !is_stopping_;
    };
    try {
      return searches.seek(kind, scene, pointer, keep_going);
    } catch (const std::exception& error) {
      return Goal{.message = error.what()};
    }
  });
}

void Autopilot::stop() {
  is_stopping_ = true;
  search_ = {};
  is_stopping_ = false;
  doing_.clear();
  kind_.reset();
  goals_.clear();
}

void Autopilot::fly(Session& session, double seconds) {
  if (!kind_) return;
  if (session.params() != left_at_) return stop();
  const Searches& searches = *session.example().capability<Searches>();
  if (search_.valid() && search_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    Goal goal = search_.get();
    if (!goal.message.empty()) goal.params ? notices_.say(goal.message) : notices_.complain(goal.message);
    if (!goal.params) return stop();
    goals_.push_back(std::move(*goal.params));
  }
  const bool is_dive = kind_ == SearchKind::dive;
  // A dive looks one leg ahead, so that it need not pause between legs.
  if (is_dive && !search_.valid() && goals_.size() < 2)
    search(searches, {goals_.empty() ? left_at_ : goals_.back(), session.size()}, {});
  if (goals_.empty() || session.paused() || seconds <= 0) return;

  left_at_ = searches.toward(session.scene(), goals_.front(), seconds, is_dive);
  session.change(left_at_, "flight");
  if (left_at_ != goals_.front()) return;
  goals_.pop_front();
  if (!is_dive) stop();
}

std::string Autopilot::doing() const {
  const std::lock_guard lock(mutex_);
  return kind_ == SearchKind::landmark && goals_.empty() ? doing_ : "";
}

}  // namespace hatviz

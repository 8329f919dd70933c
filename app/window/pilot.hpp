// Moves the view by itself: to what a search finds, or on and on along the boundary.
#pragma once

#include <deque>
#include <future>

#include "app/window/notices.hpp"
#include "app/window/session.hpp"

namespace hatviz {

class Pilot {
 public:
  explicit Pilot(Notices& notices) : notices_(notices) {}
  Pilot(const Pilot&) = delete;
  Pilot& operator=(const Pilot&) = delete;
  ~Pilot() { stop(); }

  void start(Quest quest, const Session& session, Size size, Point pointer);
  /// A search notices within some milliseconds, and this waits for that.
  void stop();
  /// Once a frame. Any other change to the view stops it. `may_move` is false while the picture lags too far.
  void fly(Session& session, Size size, double seconds, bool may_move);

  std::optional<Quest> quest() const { return quest_; }
  bool is_moving() const { return !goals_.empty(); }
  /// For the status line; empty when there is nothing to say.
  std::string doing() const;

 private:
  void search(const Navigator& navigator, const Scene& scene, Point pointer);

  Notices& notices_;
  std::optional<Quest> quest_;
  Params left_at_;
  std::deque<Params> goals_;

  std::atomic<bool> is_stopping_{false};
  mutable std::mutex mutex_;
  std::string doing_;  ///< under the mutex
  std::future<Goal> search_;
};

}  // namespace hatviz

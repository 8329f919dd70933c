// Moves the view by itself: to what a search finds, or on and on along the boundary.
#pragma once

#include <deque>
#include <future>

#include "app/core/capabilities/searches.hpp"
#include "app/window/session.hpp"

namespace hatviz {

class Autopilot {
 public:
  explicit Autopilot(Notices& notices) : notices_(notices) {}
  Autopilot(const Autopilot&) = delete;
  Autopilot& operator=(const Autopilot&) = delete;
  ~Autopilot() { stop(); }

  void start(SearchKind kind, const Session& session, Point pointer);
  /// A search notices within some milliseconds, and this waits for that.
  void stop();
  /// Once a frame. Any other change to the view stops it.
  void fly(Session& session, double seconds);

  std::optional<SearchKind> kind() const { return kind_; }
  bool is_moving() const { return !goals_.empty(); }
  /// For the status line; empty when there is nothing to say.
  std::string doing() const;

 private:
  void search(const Searches& searches, const Scene& scene, Point pointer);

  Notices& notices_;
  std::optional<SearchKind> kind_;
  Params left_at_;
  std::deque<Params> goals_;

  std::atomic<bool> is_stopping_{false};
  mutable std::mutex mutex_;
  std::string doing_;  ///< under the mutex
  std::future<Goal> search_;
};

}  // namespace hatviz

// Studies the view on show in the background, and answers questions about the block under the pointer.
#pragma once

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

#include "app/inspect/block_trace.hpp"
#include "app/inspect/study_summary.hpp"

namespace hatviz {

/// What has been found so far. It grows sharper with each round of sampling.
struct Findings {
  Image layer{Size{}};
  std::string method{};
  std::string totals{};
  std::string hottest{};  ///< the top of the scale, in words
  UnitChart chart{};
  std::string problem{};
  bool is_final = false;

  // Of the kernel that was counted, if any was.
  std::string kernel{};
  KernelProfile profile{};
  double scale = 1;  ///< from the sample to all its blocks
  std::shared_ptr<const std::string> ptx{};
  std::string source{};  ///< if it was compiled at run time
};

/// The block under a pixel, or else the one in the middle.
struct Focus {
  std::optional<Point> pixel{};
  std::vector<std::string> lines{};  ///< for the tooltip; none if no block is there
  std::vector<Rectangle> own{};      ///< the block's cells
  ThreadTable threads{};
  int thread = ThreadTable::kNone;
  std::string warp{};  ///< whose requests the trace has
  BlockTrace trace{};
};

class StudyThread {
 public:
  explicit StudyThread(std::function<void()> wake) : wake_(std::move(wake)), thread_([this] { run(); }) {}
  StudyThread(const StudyThread&) = delete;
  StudyThread& operator=(const StudyThread&) = delete;
  ~StudyThread();

  /// Ends the study under way. `counts_lines` asks for a profile even if the overlay needs none.
  void start(StudySubject subject, std::future<std::any> state, Overlay overlay, bool counts_lines);
  /// Frees all that it holds.
  void stop();
  void point_at(Point pixel);

  // Null until there are any.
  std::shared_ptr<const Findings> findings() const;
  std::shared_ptr<const Focus> focus() const;

 private:
  struct Request {
    StudySubject subject;
    std::future<std::any> state;
    Overlay overlay;
    bool counts_lines;
  };
  using Lock = std::unique_lock<std::mutex>;

  void replace(std::optional<Request> request);
  void run();
  void serve(Request& request);
  template <class Result>
  void publish(std::shared_ptr<const Result>& place, Result result);

  std::function<void()> wake_;
  std::atomic<bool> is_outdated_{false};
  mutable std::mutex mutex_;  ///< guards the rest
  std::condition_variable changed_;
  std::optional<Request> request_;
  std::optional<Point> pixel_;
  std::shared_ptr<const Findings> findings_;
  std::shared_ptr<const Focus> focus_;
  bool is_ending_ = false;
  std::thread thread_;
};

}  // namespace hatviz

#include "app/window/export/export_queue.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "app/jobs/frame_store.hpp"
#include "app/window/export/export_plan.hpp"
#include "support/error.hpp"
#include "support/media/video.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

/// It yields to the window's own picture. /proc finds this program even after an update has replaced it.
std::vector<std::string> command_of(const UnfinishedExport& order) {
  std::vector<std::string> command{
      "env", "-C", order.folder, "nice", "-n", "15", fmt::format("/proc/{}/exe", getpid()), "--progress"};
  command.insert(command.end(), order.arguments.begin(), order.arguments.end());
  return command;
}

bool is_there(const UnfinishedExport& order) {
  std::error_code error;
  return fs::exists(order.output, error) || !numbered_frames(order).empty();
}

/// Its messages, less the one about the files that a preset names: the user has chosen those here.
std::vector<std::string> messages_of(const ChildProcess& child) {
  constexpr std::string_view kStart = "hatviz: ";
  std::vector<std::string> messages;
  for (const std::string& line : split(child.errors(64 << 10), '\n')) {
    if (line.starts_with(kStart) && line.find("outside its own folder") == std::string::npos)
      messages.push_back(line.substr(kStart.size()));
  }
  return messages;
}

}  // namespace

void discard_frames(const UnfinishedExport& order) {
  std::error_code error;
  for (const fs::path& frame : numbered_frames(order)) {
    if (is_labelled_frame(frame)) fs::remove(frame, error);
  }
  if (!has_video_extension(order.output)) return;
  const FileDescriptor lock = lock_folder(frames_folder_of(order.output), Sharing::exclusive);
  if (lock.valid()) clear_frames_of(order.output);
}

ExportQueue::ExportQueue(Notices& notices, Recovery& recovery, std::function<void()> wake)
    : notices_(notices), recovery_(recovery), wake_(std::move(wake)), thread_([this] { run(); }) {}

ExportQueue::~ExportQueue() {
  Lock lock(mutex_);
  is_closing_ = true;
  if (child_ != nullptr && !jobs_.front().outlasts_window) child_->hang_up();
  lock.unlock();
  added_.notify_all();
  thread_.join();
  for (const Job& job : jobs_)
    warn(fmt::format("'{}' is not finished. The next start offers to go on with it",
                     job.order.output.string()));
}

void ExportQueue::add(UnfinishedExport order, bool outlasts_window) {
  const bool replaces = is_there(order);
  const Lock lock(mutex_);
  jobs_.push_back({std::move(order), outlasts_window, replaces, ++last_number_});
  write_journal();
  added_.notify_all();
}

void ExportQueue::cancel(uint64_t number) {
  const Lock lock(mutex_);
  const auto job = std::ranges::find(jobs_, number, &Job::number);
  if (job == jobs_.end()) return;
  job->is_cancelled = true;
  if (job == jobs_.begin() && child_ != nullptr) child_->hang_up();
  write_journal();
}

std::vector<ExportQueue::Job> ExportQueue::jobs() const {
  const Lock lock(mutex_);
  std::vector<Job> wanted;
  std::ranges::copy_if(jobs_, std::back_inserter(wanted), [](const Job& job) { return !job.is_cancelled; });
  return wanted;
}

void ExportQueue::write_journal() {
  std::vector<UnfinishedExport> orders;
  for (const Job& job : jobs_) {
    if (!job.is_cancelled) orders.push_back(job.order);
  }
  recovery_.keep_exports(std::move(orders));
}

void ExportQueue::run() {
  Lock lock(mutex_);
  while (true) {
    added_.wait(lock, [this] { return is_closing_ || !jobs_.empty(); });
    if (is_closing_) {
      std::stable_partition(jobs_.begin(), jobs_.end(), [](const Job& job) { return job.outlasts_window; });
      if (jobs_.empty() || !jobs_.front().outlasts_window) return;
    }
    if (!jobs_.front().is_cancelled && !run_first(lock)) continue;
    jobs_.pop_front();
    write_journal();
    wake_();
  }
}

bool ExportQueue::run_first(Lock& lock) {
  const UnfinishedExport order = jobs_.front().order;
  const std::string name = shown_name(order.output.filename());
  try {
    if (!jobs_.front().replaces && is_there(order))
      throw InputError("a file of that name has appeared while it waited, and is left as it is");
    std::optional<ChildProcess> child(std::in_place, command_of(order), ChildProcess::Pipe::from_it);
    child_ = &*child;
    lock.unlock();
    listen(*child);
    lock.lock();
    child_ = nullptr;
    const Job job = jobs_.front();
    if (!job.is_cancelled && is_closing_ && !job.outlasts_window) return false;
    lock.unlock();
    if (job.is_cancelled) {
      child.reset();
      if (job.fraction) discard_frames(order);  // before it has reported, they may be another job's
      notices_.say("Cancelled " + name);
    } else if (child->finish()) {
      for (const std::string& message : messages_of(*child)) notices_.complain(message);
      notices_.say("Saved " + shown_name(order.output));
    } else {
      const std::vector<std::string> messages = messages_of(*child);
      notices_.complain(fmt::format("cannot export {}: {}", name,
                                    messages.empty() ? "its process was killed" : messages.back()));
    }
    lock.lock();
  } catch (const InputError& error) {
    notices_.complain(fmt::format("cannot export {}: {}", name, error.what()));
  }
  return true;
}

void ExportQueue::listen(ChildProcess& child) {
  constexpr std::string_view kStart = "progress ";
  std::string line;
  for (char letter = 0; child.read(std::as_writable_bytes(std::span(&letter, 1)));) {
    if (letter != '\n') {
      line += letter;
      continue;
    }
    if (const size_t gap = line.find(' ', kStart.size());
        line.starts_with(kStart) && gap != std::string::npos) {
      const Lock lock(mutex_);
      jobs_.front().fraction = parse_real(line.substr(kStart.size(), gap - kStart.size()));
      jobs_.front().text = line.substr(gap + 1);
      wake_();
    }
    line.clear();
  }
}

}  // namespace hatviz

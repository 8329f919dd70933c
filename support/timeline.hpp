// The process's record of launches, transfers and frames, for --trace. Any thread may add to it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hatviz::timeline {

enum class Track { frames, launches, transfers };

struct Event {
  Track track;
  std::string name;
  double start_ms;
  double ms;
  std::string detail;
};

/// Until then, nothing is kept.
void start();
bool is_on();
/// Since the process first asked.
double now_ms();
/// The first million are kept.
void add(Event event);
std::vector<Event> take();

/// An event for a scope.
class Span {
 public:
  Span(Track track, std::string_view name) : track_(track), name_(name) {}
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;
  ~Span() {  // NOLINT(bugprone-exception-escape): only if memory has run out
    if (is_on()) add({track_, std::string(name_), start_ms_, now_ms() - start_ms_, ""});
  }

 private:
  Track track_;
  std::string_view name_;
  double start_ms_ = now_ms();
};

}  // namespace hatviz::timeline

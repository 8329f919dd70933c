// Takes the user through a lesson: it sets each step's view, and says what to look at.
#pragma once

#include "app/window/inspect/kernel_pane.hpp"
#include "app/window/inspect/lessons.hpp"

namespace hatviz {

class LessonGuide : WindowParts {
 public:
  LessonGuide(const WindowParts& parts, KernelPane& pane) : WindowParts(parts), pane_(pane) {}

  /// Once a frame, after the pane's. Returns whether a step has just begun.
  bool follow();
  /// 0 with no lesson.
  float height() const { return lesson_ != nullptr ? 132 : 0; }
  void draw();
  void probe(std::map<std::string, Value>& facts) const;

 private:
  const LessonStep& step() const { return lesson_->steps[index_]; }
  void go_to(size_t index);

  KernelPane& pane_;
  const Lesson* lesson_ = nullptr;
  size_t index_ = 0;
  bool has_begun_step_ = false;
  bool seeks_line_ = false;
};

}  // namespace hatviz

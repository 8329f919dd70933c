// The guided lessons, which are data in assets/lessons.
#pragma once

#include <optional>
#include <span>

#include "app/core/example.hpp"
#include "app/inspect/overlay.hpp"

namespace hatviz {

struct LessonStep {
  std::string text;
  const Example* example;
  Params params;
  std::string kernel;
  Overlay overlay;
  std::string card;  ///< that the overlay emulates
  std::string line;  ///< a part of the source, on which the caret is put
  // The edit to try, in a last step.
  std::string find;
  std::string replacement;
};

struct Lesson {
  std::string title;
  std::string summary;
  std::string_view thumbnail;
  std::vector<LessonStep> steps;
};

std::span<const Lesson> lessons();

}  // namespace hatviz

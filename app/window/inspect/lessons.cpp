#include "app/window/inspect/lessons.hpp"

#include <algorithm>

#include "app/core/catalogue.hpp"
#include "app/core/json.hpp"
#include "embedded/lesson_assets.hpp"

namespace hatviz {
namespace {

/// A step keeps the view of the one before, but for what it names.
Lesson read_lesson(std::string_view name, const Json& object) {
  const auto picture = embedded::lesson_assets().find(std::string(name.substr(0, name.rfind('.'))) + ".jpg");
  Lesson lesson{object.at("title"),
                object.at("summary"),
                picture != embedded::lesson_assets().end() ? picture->second : "",
                {}};
  const Example& example = *find_example(object.at("example").get<std::string>());
  LessonStep step{.example = &example, .params = Params(example.parameters), .overlay = Overlay::none};
  for (const Json& entry : object.at("steps")) {
    const Json values = entry.value("parameters", Json::object());
    for (auto value = values.begin(); value != values.end(); ++value)
      step.params.set(value.key(), value->get<std::string>());
    const std::string overlay = entry.value("overlay", std::string(name_of(step.overlay)));
    step.overlay = static_cast<Overlay>(std::ranges::find(kOverlayNames, overlay) - kOverlayNames.begin());
    step.text = entry.at("text");
    step.kernel = entry.value("kernel", step.kernel);
    step.card = entry.value("card", step.card);
    step.line = entry.value("line", "");
    step.find = entry.value("find", "");
    step.replacement = entry.value("replace", "");
    lesson.steps.push_back(step);
  }
  return lesson;
}

}  // namespace

std::span<const Lesson> lessons() {
  static const std::vector<Lesson> all = [] {
    std::vector<Lesson> read;
    for (const auto& [name, text] : embedded::lesson_assets()) {
      if (name.ends_with(".json")) read.push_back(read_lesson(name, Json::parse(text)));
    }
    return read;
  }();
  return all;
}

}  // namespace hatviz

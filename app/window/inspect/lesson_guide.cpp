#include "app/window/inspect/lesson_guide.hpp"

#include <fmt/core.h>

namespace hatviz {

// The kernels of a lesson run on emu, unless the device takes all of CUDA itself.
void LessonGuide::go_to(size_t index) {
  pane_.take_back();
  index_ = index;
  session.open(*step().example, step().params, 0);
  session.set_paused(false);
  engine.release();
  if (!engine.device().traits.has_nvrtc && sampler_problem().empty())
    engine.switch_device("emu", std::nullopt);
  engine.switch_kernel(step().kernel);
  inspection.overlay = step().overlay;
  inspection.card = step().card;
  has_begun_step_ = seeks_line_ = true;
  gui.wake_in(0);
}

bool LessonGuide::follow() {
  if (seeks_line_ && lesson_ != nullptr && !engine.is_switching()) {
    pane_.show_line(step().find.empty() ? step().line : step().find);
    seeks_line_ = false;
  }
  if (inspection.wanted_lesson != nullptr) {
    lesson_ = std::exchange(inspection.wanted_lesson, nullptr);
    go_to(0);
  }
  if (lesson_ != nullptr && step().example != &session.example()) {
    pane_.take_back();
    lesson_ = nullptr;
  }
  return std::exchange(has_begun_step_, false);
}

void LessonGuide::draw() {
  if (lesson_ == nullptr) return;
  const ImVec2 low = ImGui::GetCursorScreenPos() + ImVec2(0, gui.px(4));
  const ImVec2 size{ImGui::GetContentRegionAvail().x, gui.px(height() - 8)};
  const ImVec2 padding{gui.px(10), gui.px(6)};
  ImGui::GetWindowDrawList()->AddRectFilled(low, low + size, IM_COL32(250, 186, 76, 22), gui.px(6));
  ImGui::SetCursorScreenPos(low + padding);
  ImGui::BeginChild("lesson", size - padding * 2);
  const bool is_last = index_ + 1 == lesson_->steps.size();
  const float width = ImGui::GetContentRegionAvail().x - gui.px(166);
  ImGui::Dummy({std::max(1.0F, width), ImGui::GetFrameHeight()});
  draw_text(ImGui::GetItemRectMin() + ImVec2(0, ImGui::GetStyle().FramePadding.y), width,
            fmt::format("{}, {} of {}", lesson_->title, index_ + 1, lesson_->steps.size()), theme::kAccent);
  ImGui::SameLine();
  const bool goes_back = button(gui, "Back", false, gui.px(54)) && index_ > 0;
  ImGui::SameLine();
  const bool goes_on = button(gui, is_last ? "Try it" : "Next", true, gui.px(62));
  ImGui::SameLine();
  const bool ends =
      icon_button(gui, "end lesson", Icon::close, {ImGui::GetFrameHeight(), ImGui::GetFrameHeight()});
  gui.tooltip("End the lesson");
  ImGui::BeginChild("words");
  paragraph(step().text);
  ImGui::EndChild();
  ImGui::EndChild();
  ImGui::SetCursorScreenPos(low + ImVec2(0, size.y));
  ImGui::Dummy({0, 0});

  if (goes_on && is_last) pane_.try_edit(step().find, step().replacement);
  if (ends) pane_.take_back();
  if (goes_back || (goes_on && !is_last)) go_to(goes_back ? index_ - 1 : index_ + 1);
  if (ends) lesson_ = nullptr;
}

void LessonGuide::probe(std::map<std::string, Value>& facts) const {
  facts["lesson_step"] = lesson_ != nullptr ? static_cast<int64_t>(index_) + 1 : 0;
}

}  // namespace hatviz

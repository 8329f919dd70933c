// What floats over the stage to tell the user something: banners and toasts.
#include <fmt/core.h>

#include <algorithm>

#include "app/window/panels/panels.hpp"

namespace hatviz::panels {

void message(Gui& gui, const std::string& name, Gui::Area& stage, const std::string& text,
             std::optional<ImU32> alarm, const std::function<void()>& buttons) {
  const float indent = alarm ? gui.px(24) : 0;
  const float wanted = ImGui::CalcTextSize(text.c_str()).x + indent + gui.px(30);
  const float width = std::min({buttons ? FLT_MAX : wanted, gui.px(520), stage.high.x - stage.low.x});
  const Card card(name.c_str(), {{(stage.low.x + stage.high.x) / 2, stage.low.y}, {0.5, 0}, width},
                  buttons ? 0 : ImGuiWindowFlags_NoInputs);
  if (alarm)
    draw_icon(Icon::warning, ImGui::GetCursorScreenPos() + ImVec2(gui.px(8), gui.px(8)), gui.px(16), *alarm);
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + indent);
  ImGui::BeginGroup();
  paragraph(text);
  gui.mark(name);
  if (buttons) {
    ImGui::Spacing();
    buttons();
  }
  ImGui::EndGroup();
  stage.low.y += ImGui::GetWindowHeight() + gui.px(8);
}

std::optional<bool> ask(Gui& gui, const std::string& name, Gui::Area& stage, const std::string& text,
                        const char* first, const char* second, bool advises_first) {
  std::optional<bool> answer;
  message(gui, name, stage, text, theme::kAccent, [&] {
    if (button(gui, first, advises_first)) answer = true;
    ImGui::SameLine();
    if (button(gui, second, !advises_first)) answer = false;
  });
  return answer;
}

void recording_banner(Gui& gui, Recovery& recovery, Gui::Area& stage) {
  const UnsavedWork* work = recovery.offered();
  if (work == nullptr || work->videos.empty()) return;
  const std::string text = fmt::format("An earlier run ended while it was recording {}.",
                                       work->videos.back().name.filename().string());
  if (const auto saves = ask(gui, "recording", stage, text, "Save the recording", "Delete it", true))
    *saves ? recovery.save_videos() : recovery.delete_videos();
}

bool failure_banner(Gui& gui, Engine& engine, Gui::Area& stage) {
  const std::optional<Engine::Failure> failure = engine.status().failure;
  if (!failure) return false;
  bool wants_restart = false;
  message(gui, "failure", stage, as_sentence(failure->message) + ".", theme::kProblem, [&] {
    if (!failure->device_is_lost && button(gui, "Try again", true)) engine.repeat();
    wants_restart = failure->device_is_lost && button(gui, "Restart hatviz");
    if (engine.device().is_host) return;
    ImGui::SameLine();
    if (button(gui, "Continue on cpu", failure->device_is_lost)) engine.switch_device("cpu", std::nullopt);
  });
  return wants_restart;
}

void toasts(Gui& gui, Notices& notices, Gui::Area& stage) {
  int index = 0;
  for (const Notice& notice : notices.current()) {
    message(gui, fmt::format("toast {}", index++), stage, notice.text,
            notice.is_problem ? std::optional(theme::kProblem) : std::nullopt);
    gui.wake_in(notice.remaining_ms());
  }
}

}  // namespace hatviz::panels

// Taking a view elsewhere: as a preset, as another explorer's location, or as a keyframe of a film.
#include <fmt/core.h>

#include "app/cli/command_line.hpp"
#include "app/window/panels/panels.hpp"
#include "support/text.hpp"

namespace hatviz::panels {
namespace {

void keyframe_row(Workspace& workspace, size_t index) {
  Gui& gui = workspace.gui;
  const ExampleInfo& example = workspace.session.example();
  const Keyframe keyframe = workspace.storyboard.keyframes(example)[index];
  const std::string name = fmt::format("keyframe {}", index + 1);
  const float side = ImGui::GetFrameHeight();
  const float field_width = gui.px(52);
  const float start = ImGui::GetCursorPosX();
  const float width = ImGui::GetContentRegionAvail().x - side;
  const std::string title = fmt::format("{}  {}", index + 1, example.navigator->name_view(keyframe.params));
  if (list_row(gui, name, {.text = title, .width = width - field_width - gui.px(4)}))
    workspace.go_to(keyframe);
  gui.tooltip(title, fmt::format("At {:.2f} s on the example's clock", keyframe.time));
  if (index > 0) {
    ImGui::SameLine(start + width - field_width);
    const auto entry = text_field(gui, name + " seconds", keyframe.seconds ? to_text(*keyframe.seconds) : "",
                                  field_width, "auto");
    gui.tooltip("Seconds from the keyframe before");
    const std::optional<double> seconds = entry ? parse_real(trim(entry->text)) : std::nullopt;
    if (entry && (trim(entry->text).empty() || (seconds >= 0.001 && seconds <= 1e6))) {
      workspace.storyboard.set_seconds(index, seconds);
    } else if (entry) {
      workspace.notices.complain("a keyframe takes from 0.001 to 1e6 seconds, not " + quote(entry->text));
    }
  }
  ImGui::SameLine(start + width);
  if (icon_button(gui, name + " remove", Icon::close, {side, side})) workspace.storyboard.remove(index);
}

}  // namespace

void share(Workspace& workspace) {
  Gui& gui = workspace.gui;
  const ExampleInfo& example = workspace.session.example();
  ImGui::Spacing();
  if (!section(gui, "Share", false)) return;
  const float width = std::floor((ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2);
  if (example.location_text != nullptr) {
    if (button(gui, "Save .kfr", false, width)) workspace.save_as("mandel.kfr");
    gui.tooltip("For Kalles Fraktaler");
    ImGui::SameLine();
    if (button(gui, "Save .f3.toml", false, width)) workspace.save_as("mandel.f3.toml");
    gui.tooltip("For Fraktaler 3");
  }
  if (button(gui, "Save preset", false, width)) workspace.save_as(fmt::format("{}.toml", example.name));
  gui.tooltip("This view, as text that you can edit");
  ImGui::SameLine();
  if (button(gui, "Add keyframe", false, width)) workspace.perform(Action::keyframe);
  gui.tooltip("A film passes through its keyframes in order", "K");
  for (size_t i = 0; i < workspace.storyboard.keyframes(example).size(); ++i) keyframe_row(workspace, i);
  const fs::path& film = workspace.storyboard.path();
  if (workspace.storyboard.keyframes(example).size() < 2 || film.empty()) return;
  if (!button(gui, "Copy the film's command", false, ImGui::GetContentRegionAvail().x)) return;
  ImGui::SetClipboardText(fmt::format("{} --headless {} --output {}", shell_word(program_name()),
                                      shell_word(film.string()),
                                      shell_word(fs::path(film).replace_extension(".mp4").string()))
                              .c_str());
  workspace.notices.say("Copied the command that renders this film");
}

}  // namespace hatviz::panels

// The buttons that move the view by themselves.
#include "app/window/panels/panels.hpp"

namespace hatviz::panels {

void quests(Workspace& workspace) {
  Gui& gui = workspace.gui;
  const float width = std::floor((ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2);
  ImGui::Spacing();
  if (button(gui, "Find minibrot", workspace.pilot.quest() == Quest::landmark, width))
    workspace.seek(Quest::landmark, {workspace.size().width / 2.0, workspace.size().height / 2.0});
  gui.tooltip("Flies to the nearest small copy of the set; the key looks under the pointer", "M");
  ImGui::SameLine();
  if (button(gui, "Autopilot", workspace.pilot.quest() == Quest::dive, width))
    workspace.perform(Action::dive);
  gui.tooltip("Dives along the boundary until you stop it", "A");
}

}  // namespace hatviz::panels

// Where the panels go: two columns of cards in a wide window, one card with tabs in a narrow one.
#include <algorithm>

#include "app/window/panels/panels.hpp"

namespace hatviz::panels {
namespace {

constexpr float kMargin = 12;
constexpr float kLeftWidth = 304;
constexpr float kRightWidth = 276;
constexpr float kTwoColumnsFrom = 1120;
constexpr float kSourceFrom = 920;
constexpr float kEditorAndCardFrom = 1600;
constexpr float kLeastWidth = 340;
constexpr float kLeastHeight = 200;

void explore(Workspace& workspace) {
  example_picker(workspace);
  bookmarks(workspace);
  if (workspace.session.example().has_workbench()) controls(workspace);
  if (workspace.session.example().navigator->has_quests()) quests(workspace);
  parameters(workspace);

  if (workspace.session.example().takes_photos() && section(workspace.gui, "Result")) figures(workspace);
  if (workspace.session.example().has_ladder() && section(workspace.gui, "Race")) race(workspace);
  if (!workspace.session.example().has_ladder()) share(workspace);
}

void brand(Gui& gui) {
  const WithFont font(gui.fonts().title);
  label("hat");
  ImGui::SameLine(0, 0);
  label("viz", theme::kAccent);
  ImGui::Spacing();
}

void tabs(Workspace& workspace) {
  using Tab = Workspace::Tab;
  const float width =
      std::floor((ImGui::GetContentRegionAvail().x - 2 * ImGui::GetStyle().ItemSpacing.x) / 3);
  for (const auto& [tab, title] : {std::pair(Tab::explore, "Explore"), std::pair(Tab::device, "Device"),
                                   std::pair(Tab::timings, "Timings")}) {
    if (tab != Tab::explore) ImGui::SameLine();
    if (button(workspace.gui, title, workspace.tab == tab, width)) workspace.tab = tab;
  }
  ImGui::Spacing();
  (workspace.tab == Tab::explore ? explore : workspace.tab == Tab::device ? device : timings)(workspace);
}

void cards(Workspace& workspace, Gui::Area& stage) {
  Gui& gui = workspace.gui;
  const float width = ImGui::GetIO().DisplaySize.x;
  const bool is_editing = workspace.studio.shows_editor && workspace.studio.bench() != nullptr;
  const bool has_room = width >= gui.px(kTwoColumnsFrom);
  const bool is_reading = workspace.session.example().has_ladder() && workspace.shows_source;
  const bool is_wide = has_room && !is_editing && !is_reading;
  const float height = stage.high.y - stage.low.y;
  if (is_editing) {
    const float left =
        std::max(stage.low.x, stage.high.x - std::clamp(std::round(0.46F * width), gui.px(440), gui.px(820)));
    editor(workspace, {{left, stage.low.y}, stage.high});
    stage.high.x = left - gui.px(kMargin);
    if (width < gui.px(kEditorAndCardFrom)) return;
  }
  if (is_reading && width >= gui.px(kSourceFrom)) {
    const float left = stage.high.x - std::clamp(std::round(0.34F * width), gui.px(300), gui.px(760));
    kernel_source(workspace, {{left, stage.low.y}, stage.high});
    stage.high.x = left - gui.px(kMargin);
  }
  {
    const Card card("left", {stage.low, {}, gui.px(kLeftWidth), height});
    brand(gui);
    (is_wide ? explore : tabs)(workspace);
  }
  stage.low.x += gui.px(kLeftWidth + kMargin);
  if (!is_wide) return;
  const Card card("right", {{stage.high.x, stage.low.y}, {1, 0}, gui.px(kRightWidth), height});
  if (section(gui, "Device")) device(workspace);
  ImGui::Spacing();
  if (section(gui, "Timings")) timings(workspace);
  stage.high.x -= gui.px(kRightWidth + kMargin);
}

}  // namespace

void draw(Workspace& workspace) {
  Gui& gui = workspace.gui;
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  const ImVec2 margin{gui.px(kMargin), gui.px(kMargin)};
  canvas(workspace);
  workspace.stage = {{0, 0}, size};
  if (size.x < gui.px(kLeastWidth) || size.y < gui.px(kLeastHeight)) return;

  Gui::Area stage{margin, size - margin};
  if (workspace.show_panels) {
    cards(workspace, stage);
    toolbar(workspace, stage);
    if (workspace.session.example().has_workbench()) timeline(workspace, stage);
    status(workspace, stage);
    if (workspace.show_preview) preview(workspace, stage);
    if (stage.high.x - stage.low.x >= gui.px(kLeastHeight))
      workspace.stage = {{stage.low.x - margin.x, stage.low.y - margin.y / 2},
                         {stage.high.x + margin.x, size.y - gui.px(36)}};
  }
  if (stage.high.x - stage.low.x < gui.px(kLeftWidth)) stage = {margin, size - margin};
  banners(workspace, stage);
  toasts(workspace, stage);
  help(workspace);
  if (const auto path = workspace.file_dialog.draw(gui)) workspace.open_files({path->string()});
}

}  // namespace hatviz::panels

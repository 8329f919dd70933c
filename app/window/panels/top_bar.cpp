// The bar that never scrolls away: the example picker, the tools, and Export.
#include <algorithm>

#include "app/core/catalogue.hpp"
#include "app/window/panels/panels.hpp"

namespace hatviz::panels {
namespace {

constexpr float kToolSide = 28;
constexpr float kGroupGap = 11;
/// In the order in which a narrow window does without them. Ctrl+P finds them all.
constexpr std::array kSpareTools{Action::full_screen, Action::copy_command, Action::panels, Action::bookmark,
                                 Action::record,      Action::screenshot,   Action::reset,  Action::redo,
                                 Action::step,        Action::rewind,       Action::open,   Action::timeline,
                                 Action::kernels,     Action::undo,         Action::help,   Action::pause,
                                 Action::palette};

std::vector<Tool> tools_for(const Session& session, const Extensions& extensions, bool is_recording) {
  std::vector tools{
      Tool{Action::undo, Icon::undo, session.can_undo() ? theme::kDim : theme::kFaint},
      Tool{Action::redo, Icon::redo, session.can_redo() ? theme::kDim : theme::kFaint},
      Tool{Action::reset, Icon::home},
      session.paused() ? Tool{Action::pause, Icon::play, theme::kAccent} : Tool{Action::pause, Icon::pause},
      Tool{Action::open, Icon::folder, theme::kDim, true},
      Tool{Action::bookmark, Icon::bookmark},
      Tool{Action::screenshot, Icon::camera},
      is_recording ? Tool{Action::record, Icon::stop, theme::kProblem} : Tool{Action::record, Icon::record},
      Tool{Action::copy_command, Icon::terminal},
      Tool{Action::palette, Icon::search, theme::kDim, true},
      Tool{Action::panels, Icon::panels},
      Tool{Action::full_screen, Icon::expand},
      Tool{Action::help, Icon::help},
  };
  for (const Extension* extension : extensions.active()) extension->add_tools(tools);
  return tools;
}

float width_of_tools(const Gui& gui, const std::vector<Tool>& tools) {
  float width = 0;
  for (const Tool& tool : tools) width += gui.px(kToolSide) + (tool.starts_group ? gui.px(kGroupGap) : 0);
  return width;
}

void draw_brand(Gui& gui, float middle) {
  const WithFont font(gui.fonts().title);
  const ImVec2 start{ImGui::GetCursorScreenPos().x, std::round(middle - ImGui::GetTextLineHeight() / 2)};
  draw_text(start, FLT_MAX, "hat", theme::kText);
  draw_text(start + ImVec2(width_of("hat"), 0), FLT_MAX, "viz", theme::kAccent);
  ImGui::Dummy({gui.px(78), 1});
  ImGui::SameLine(0, 0);
}

void draw_example_picker(Gui& gui, Session& session, float width) {
  const Example& current = session.example();
  if (const DropDown list{gui, "example", current.title, width, as_sentence(std::string(current.summary))}) {
    for (const Example* example : examples()) {
      if (list_row(gui, example->name, {example->title, example == &current})) session.select(*example);
      gui.tooltip(as_sentence(std::string(example->summary)));
    }
  }
}

}  // namespace

std::optional<Action> top_bar(Gui& gui, Session& session, const Extensions& extensions, bool is_recording,
                              const Gui::Area& area) {
  const float side = gui.px(kToolSide);
  const float margin = gui.px(14);
  const Dock dock("top", area, {margin, std::round((area.height() - side) / 2)});
  ImGui::GetWindowDrawList()->AddRectFilled({area.low.x, area.high.y - gui.px(1)}, area.high, theme::kLine);
  std::optional<Action> clicked;
  const auto offer = [&](Action action, bool is_clicked) {
    if (is_clicked) clicked = action;
    gui.tooltip(info_of(action).description, info_of(action).keys_label);
  };

  const bool is_roomy = area.width() >= gui.px(1000);
  if (is_roomy) draw_brand(gui, (area.low.y + area.high.y) / 2);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, ImVec2(gui.px(9), (side - ImGui::GetTextLineHeight()) / 2));
  draw_example_picker(gui, session, gui.px(is_roomy ? 198 : 180));
  ImGui::SameLine();
  if (area.width() >= gui.px(760)) {
    offer(Action::gallery, button(gui, "Gallery"));
    gui.mark(info_of(Action::gallery).name);
  } else {
    offer(Action::gallery, icon_button(gui, info_of(Action::gallery).name, Icon::gallery, {side, side}));
  }
  ImGui::PopStyleVar();

  const ImVec2 export_size{gui.px(76), side};
  const float start = ImGui::GetItemRectMax().x - area.low.x + gui.px(6);
  const float end = area.width() - margin - export_size.x;
  std::vector<Tool> tools = tools_for(session, extensions, is_recording);
  const auto spare_room = [&] { return end - gui.px(6) - start - width_of_tools(gui, tools); };
  for (const Action spare : kSpareTools) {
    if (spare_room() < 0) std::erase_if(tools, [&](const Tool& tool) { return tool.action == spare; });
  }
  if (spare_room() < 0) tools.clear();
  const float centred = std::round((area.width() - width_of_tools(gui, tools)) / 2);
  float x = std::clamp(centred, start, start + std::max(0.0F, spare_room()));
  for (const Tool& tool : tools) {
    if (tool.starts_group) {
      const ImVec2 top = area.low + ImVec2(x + gui.px(5), gui.px(13));
      ImGui::GetWindowDrawList()->AddRectFilled(top, {top.x + gui.px(1), area.high.y - gui.px(13)},
                                                theme::kLine);
      x += gui.px(kGroupGap);
    }
    ImGui::SameLine(std::exchange(x, x + side));
    offer(tool.action, icon_button(gui, info_of(tool.action).name, tool.icon, {side, side}, tool.colour));
  }
  ImGui::SameLine(end);
  offer(Action::export_work, main_button(gui, info_of(Action::export_work).name, "Export", export_size));
  return clicked;
}

}  // namespace hatviz::panels

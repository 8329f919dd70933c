#include "app/window/layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/window/window_state.hpp"
#include "interop/surroundings.hpp"

namespace hatviz {
namespace {

constexpr float kLeftWidth = 304;
constexpr float kRightWidth = 276;
constexpr float kTwoColumnsFrom = 1120;
constexpr float kLeastWidth = 340;
constexpr float kLeastHeight = 200;

std::string describe_missing_toolkit() {
  if (cuda_build_problem().empty()) return "";
  const Surroundings here = Surroundings::detect();
  if (!here.nvidia_card) return "";
  return fmt::format("This machine has an NVIDIA GPU, but hatviz was built without CUDA: {}. {}.",
                     cuda_build_problem(), toolkit_advice(here));
}

void draw_brand(Gui& gui) {
  const WithFont font(gui.fonts().title);
  label("hat");
  ImGui::SameLine(0, 0);
  label("viz", theme::kAccent);
  ImGui::Spacing();
}

}  // namespace

Layout::Layout(WindowState& window) : window_(window), toolkit_banner_(describe_missing_toolkit()) {}

void Layout::draw() {
  Gui& gui = window_.gui;
  Session& session = window_.session;
  const Extensions& extensions = window_.extensions;
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  const ImVec2 margin{gui.px(kCardMargin), gui.px(kCardMargin)};
  panels::canvas(session, extensions);
  stage_ = {{0, 0}, size};
  if (size.x < gui.px(kLeastWidth) || size.y < gui.px(kLeastHeight)) return;

  Gui::Area stage{margin, size - margin};
  if (show_panels) {
    draw_cards(stage);
    if (const auto action = panels::toolbar(gui, session, extensions, window_.is_recording(), stage))
      window_.perform(*action);
    panels::status(gui, window_.engine,
                   {window_.scene().size, session.paused(), window_.keeps_timing || session.is_animating(),
                    extensions.treatment().status},
                   stage);
    if (show_preview) panels::preview(gui, window_.engine, session, stage);
    if (stage.high.x - stage.low.x >= gui.px(kLeastHeight))
      stage_ = {{stage.low.x - margin.x, stage.low.y - margin.y / 2},
                {stage.high.x + margin.x, size.y - gui.px(36)}};
  }
  if (stage.high.x - stage.low.x < gui.px(kLeftWidth)) stage = {margin, size - margin};
  draw_banners(stage);
  panels::toasts(gui, window_.notices, stage);
  panels::help(gui, *session.example().navigator, extensions.treatment(), show_help);
  for (const auto& extension : extensions.all()) extension->draw_dialogs();
}

void Layout::draw_cards(Gui::Area& stage) {
  Gui& gui = window_.gui;
  const bool has_pane = window_.treatment().has_side_pane;
  const bool has_two = !has_pane && ImGui::GetIO().DisplaySize.x >= gui.px(kTwoColumnsFrom);
  if (has_pane) {
    const Gui::Area area = take_right(gui, stage, 0.38F * ImGui::GetIO().DisplaySize.x);
    ImGui::SetNextWindowPos(area.low);
    ImGui::SetNextWindowSize(area.high - area.low);
    ImGui::Begin("pane", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
    for (Extension* extension : window_.extensions.active()) extension->draw_side_pane();
    ImGui::End();
  }
  const float height = stage.high.y - stage.low.y;
  {
    const Card card("left", {stage.low, {}, gui.px(kLeftWidth), height});
    draw_brand(gui);
    has_two ? draw_tab(Tab::explore) : draw_tabs();
  }
  stage.low.x += gui.px(kLeftWidth + kCardMargin);
  if (!has_two) return;
  const Card card("right", {{stage.high.x, stage.low.y}, {1, 0}, gui.px(kRightWidth), height});
  if (section(gui, "Device")) draw_tab(Tab::device);
  ImGui::Spacing();
  if (section(gui, "Timings")) draw_tab(Tab::timings);
  stage.high.x -= gui.px(kRightWidth + kCardMargin);
}

void Layout::draw_tabs() {
  const float width =
      std::floor((ImGui::GetContentRegionAvail().x - 2 * ImGui::GetStyle().ItemSpacing.x) / 3);
  for (const auto& [tab, title] : {std::pair(Tab::explore, "Explore"), std::pair(Tab::device, "Device"),
                                   std::pair(Tab::timings, "Timings")}) {
    if (tab != Tab::explore) ImGui::SameLine();
    if (button(window_.gui, title, tab_ == tab, width)) tab_ = tab;
  }
  ImGui::Spacing();
  draw_tab(tab_);
}

void Layout::draw_tab(Tab tab) {
  Gui& gui = window_.gui;
  Session& session = window_.session;
  const Extensions& extensions = window_.extensions;
  if (tab == Tab::device) return device_panel_.draw(gui, window_.engine, session);
  if (tab == Tab::timings)
    return panels::timings(gui, window_.engine, extensions.treatment(), window_.keeps_timing);
  panels::example_picker(gui, session);  // which may change the example, and so the active extensions
  panels::bookmarks(gui, session, window_.bookmarks, extensions.treatment().lists_places);
  for (Extension* extension : extensions.active()) extension->draw_above_parameters();
  panels::parameters(gui, session, window_.engine.measurement(), extensions);
  for (Extension* extension : extensions.active()) extension->draw_below_parameters();
}

void Layout::draw_banners(Gui::Area& stage) {
  Gui& gui = window_.gui;
  if (const std::string question = window_.opener.question(); !question.empty()) {
    const std::string text = question + " Open it only if you trust where it came from.";
    if (const auto opens = panels::ask(gui, "question", stage, text, "Open it", "Cancel", false))
      window_.opener.answer(*opens);
  }
  for (const auto& extension : window_.extensions.all()) extension->draw_banners(stage);
  window_.notices.attempt([&] { panels::recording_banner(gui, window_.recovery, stage); });
  if (panels::failure_banner(gui, window_.engine, stage)) window_.wishes.quit = window_.wishes.restart = true;
  if (!show_panels) return;
  if (!toolkit_banner_.empty()) {
    panels::message(gui, "toolkit", stage, toolkit_banner_, theme::kAccent, [&] {
      if (button(gui, "Dismiss")) toolkit_banner_.clear();
    });
  }
  if (const std::string caveat = window_.session.example().caveat(window_.scene()); !caveat.empty())
    panels::message(gui, "caveat", stage, as_sentence(caveat) + ".", theme::kAccent);
}

}  // namespace hatviz

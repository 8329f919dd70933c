// The line at the bottom: where the kernels run and why, and what is being waited for.
#include <fmt/core.h>

#include <algorithm>

#include "app/window/panels/panels.hpp"
#include "support/text.hpp"

namespace hatviz::panels {
namespace {

constexpr float kMeterWidth = 54;
constexpr float kCancelSide = 20;
constexpr float kWaitGap = 14;

/// Takes the next `width` of the bar as an item, with the text in it.
void status_text(float x, float width, std::string_view text, ImU32 colour) {
  ImGui::SameLine(x);
  ImGui::Dummy({width, ImGui::GetWindowHeight()});
  const float top = std::round((ImGui::GetWindowHeight() - ImGui::GetTextLineHeight()) / 2);
  draw_text(ImGui::GetItemRectMin() + ImVec2(0, top), width, text, colour);
}

float width_beside_text(const Gui& gui, const Wait& wait) {
  return gui.px(kCancelSide + 4) + (wait.fraction ? gui.px(kMeterWidth + 8) : 0);
}

/// Returns whether it was cancelled.
bool draw_wait(Gui& gui, const Wait& wait, float x, float width) {
  const float text_width = width - width_beside_text(gui, wait);
  status_text(x, text_width, wait.text, theme::kText);
  gui.mark("wait: " + wait.name);
  if (width_of(wait.text) > text_width) gui.tooltip(wait.text);
  const float middle = std::round((ImGui::GetItemRectMin().y + ImGui::GetItemRectMax().y) / 2);
  if (wait.fraction) {
    const ImVec2 low{ImGui::GetItemRectMax().x + gui.px(8), middle - gui.px(2)};
    const ImVec2 size{gui.px(kMeterWidth), gui.px(4)};
    const auto done = static_cast<float>(std::clamp(*wait.fraction, 0.0, 1.0));
    ImGui::GetWindowDrawList()->AddRectFilled(low, low + size, theme::kHover, gui.px(2));
    ImGui::GetWindowDrawList()->AddRectFilled(
        low, low + ImVec2(std::max(size.y, std::round(done * size.x)), size.y), theme::kAccent, gui.px(2));
  }
  ImGui::SameLine(x + width - gui.px(kCancelSide));
  const bool is_cancelled =
      icon_button(gui, "cancel " + wait.name, Icon::close, {gui.px(kCancelSide), ImGui::GetWindowHeight()});
  gui.tooltip(wait.cancel_help);
  return is_cancelled && ImGui::GetIO().MouseClickedLastCount[0] < 2;  // the next wait takes this one's place
}

/// From `right` leftwards, within `room`. Returns the new right end.
float draw_waits(Gui& gui, std::span<const Wait> waits, float right, float room) {
  constexpr float kLeastWaitWidth = 270;
  const auto fitting = std::max<size_t>(1, static_cast<size_t>(room / gui.px(kLeastWaitWidth)));
  waits = waits.first(std::min(waits.size(), fitting));
  for (size_t i = 0; i < waits.size(); ++i) {
    const float share = std::floor(room / static_cast<float>(waits.size() - i)) - gui.px(kWaitGap);
    const float width =
        std::min(share, std::ceil(width_of(waits[i].text)) + width_beside_text(gui, waits[i]));
    if (draw_wait(gui, waits[i], right - width, width)) waits[i].cancel();
    right -= width + gui.px(kWaitGap);
    room -= width + gui.px(kWaitGap);
  }
  return right;
}

std::string describe_pace(const Engine& engine, const Session& session) {
  const Engine::Status& now = engine.status();
  const auto& measurement = engine.measurement();
  if (now.failure) return "stopped";
  if (session.paused())
    return now.complete ? "paused" : fmt::format("paused at {:.0f}%", std::floor(100 * now.fraction));
  if (!measurement || measurement->work <= 0) return "";
  return fmt::format("{} {}", format_rate(1e3 * measurement->work / measurement->compute_ms),
                     measurement->unit);
}

}  // namespace

std::string describe_place_of_work(const DeviceInfo& device, const std::vector<std::string>& passed_over) {
  if (device.emulated) return "Running on the processor, which emulates a GPU: no time here is a GPU's";
  if (device.is_gpu) return fmt::format("Running on the GPU, {}, through {}", device.name, device.api);
  const std::string place = device.is_host ? "the processor" : "the processor through " + device.api;
  if (passed_over.empty()) return fmt::format("Running on {}, as you chose", place);
  std::string reason = passed_over.front().substr(passed_over.front().find(": ") + 2);  // after the back end
  reason.resize(std::min({reason.size(), reason.find(" ("), reason.find(". "), reason.find('\n')}));
  return fmt::format("Running on {}, not a GPU, because {}", place, reason);
}

void status_bar(Gui& gui, const Engine& engine, const Session& session, const std::vector<Wait>& waits,
                const Gui::Area& area) {
  const Dock dock("status", area, {0, 0});
  const WithFont font(gui.fonts().small);
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(area.low, {area.high.x, area.low.y + gui.px(1)}, theme::kLine);
  ImGui::Dummy({0, 0});
  const DeviceInfo& device = engine.device();
  const std::string place =
      (engine.edit() ? "Your edited kernel. " : "") + describe_place_of_work(device, engine.passed_over());
  const float left = gui.px(28);
  float right = area.width() - gui.px(waits.empty() ? 14 : 8);
  right = draw_waits(gui, waits, right, std::max(0.7F * right, right - left - width_of(place)));

  const std::string pace = describe_pace(engine, session);
  const std::string figures = fmt::format("{} × {}{}{}", session.size().width, session.size().height,
                                          pace.empty() ? "" : "  ·  ", pace);
  if (const float width = std::ceil(width_of(figures)); waits.empty() && right - width > left + gui.px(240)) {
    const Stale stale(engine.is_measurement_stale() && !session.paused());
    status_text(right - width, width, figures, theme::kDim);
    gui.mark("pace");
    gui.tooltip("The picture's size in pixels, and how fast it was computed",
                engine.measurement() ? engine.measurement()->unit_help : "");
    right -= width + gui.px(kWaitGap);
  }

  constexpr ImU32 kOnGpu = IM_COL32(118, 214, 130, 255);
  draw.AddCircleFilled({area.low.x + gui.px(18), (area.low.y + area.high.y) / 2}, 3.5F * gui.scale(),
                       device.is_gpu && !device.emulated ? kOnGpu : theme::kAccent);
  status_text(left, std::min(right - left, std::ceil(width_of(place))), place, theme::kDim);
  gui.mark("place of work");
  std::string detail = fmt::format("{}, with {} {}.", device.name, device.units, device.unit_name);
  for (const std::string& passed : engine.passed_over()) detail += "\nNot " + passed;
  gui.tooltip(place, detail);
}

}  // namespace hatviz::panels

// The race between a ladder's kernels: a bar for each, which chooses it when clicked.
#include <fmt/core.h>

#include <algorithm>

#include "app/window/ladder/panels.hpp"
#include "app/window/notices.hpp"
#include "support/text.hpp"

namespace hatviz::panels {
namespace {

/// What all the bars are measured against.
struct RaceScale {
  double slowest_ms = 0;
  double baseline_ms = 0;
  std::string baseline;
};

std::string_view name_of(const KernelTiming& timing) {
  return timing.kernel != nullptr ? timing.kernel->name : "sequential";
}

/// Returns whether it was clicked.
bool timing_row(Gui& gui, const std::string& mark, const KernelTiming& timing, const RaceScale& scale,
                bool is_chosen) {
  const WithId id(mark);
  const float line = ImGui::GetTextLineHeight();
  const bool is_clicked =
      ImGui::InvisibleButton("lap", {ImGui::GetContentRegionAvail().x, 2 * line + gui.px(10)});
  gui.mark(mark);
  const ImVec2 padding{gui.px(7), gui.px(3)};
  const ImVec2 low = ImGui::GetItemRectMin() + padding;
  const ImVec2 high = ImGui::GetItemRectMax() - padding;
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(low - padding, high + padding,
                     is_chosen                                            ? theme::kAccentWash
                     : ImGui::IsItemHovered() && timing.kernel != nullptr ? theme::kHover
                                                                          : theme::kWell,
                     gui.px(4));
  if (timing.ms > 0) {
    const float length =
        std::max(gui.px(2), (high.x - low.x) * static_cast<float>(timing.ms / scale.slowest_ms));
    draw.AddRectFilled({low.x, high.y - gui.px(3)}, {low.x + length, high.y},
                       is_chosen ? theme::kAccent : theme::kPresent);
  }
  const std::string time = timing.ms > 0            ? (timing.is_estimate ? "~" : "") + format_ms(timing.ms)
                           : timing.problem.empty() ? "…"
                                                    : "too large";
  const std::string gain = timing.ms > 0 ? format_rate(scale.baseline_ms / timing.ms) + "×" : "";
  const std::string summary = as_sentence(std::string(
      timing.kernel != nullptr ? timing.kernel->summary : "the reference, in float64 on one thread"));
  const float time_end = high.x - gui.px(54);
  draw_text(low, time_end - width_of(time) - low.x - gui.px(6), name_of(timing),
            is_chosen ? theme::kAccent : theme::kText);
  draw_text({time_end - width_of(time), low.y}, FLT_MAX, time, theme::kText);
  draw_text({high.x - width_of(gain), low.y}, FLT_MAX, gain, theme::kText);
  draw_text(low + ImVec2(0, line), high.x - low.x, summary, theme::kDim);
  gui.tooltip(summary, !timing.problem.empty() ? as_sentence(timing.problem)
                       : timing.ms <= 0        ? "Not timed yet"
                                               : fmt::format("{}. {} as fast as {}",
                                                      timing.is_estimate ? "Estimated from a part of the work"
                                                                                : "The best of a few runs",
                                                             gain, scale.baseline));
  return is_clicked;
}

}  // namespace

void RacePanel::note(const Example& example, const Params& params, const DeviceInfo& device,
                     std::shared_ptr<const std::vector<KernelTiming>> timings) {
  if (&example != example_ || params != params_) heats_.clear();
  example_ = &example;
  params_ = params;
  std::erase_if(heats_, [&](const Heat& heat) {
    return heat.device.backend == device.backend && heat.device.index == device.index;
  });
  heats_.insert(heats_.begin(), {device, std::move(timings)});
}

void RacePanel::draw(Gui& gui, Engine& engine) const {
  RaceScale scale;
  for (const Heat& heat : heats_) {
    for (const KernelTiming& timing : *heat.timings) {
      scale.slowest_ms = std::max(scale.slowest_ms, timing.ms);
      if (timing.ms <= 0 ||
          (scale.baseline_ms > 0 && (timing.kernel != nullptr || scale.baseline == "sequential")))
        continue;
      scale.baseline_ms = timing.ms;
      scale.baseline = name_of(timing);
    }
  }
  const WithFont font(gui.fonts().small);
  for (const Heat& heat : heats_) {
    const DeviceInfo& device = heat.device;
    const bool is_current =
        device.backend == engine.device().backend && device.index == engine.device().index;
    paragraph(fmt::format("On {}: {}{}", device.backend, device.name,
                          device.emulated ? ". No time here is a GPU's" : ""),
              device.emulated ? theme::kAccent : theme::kDim);
    for (const KernelTiming& timing : *heat.timings) {
      if (!is_current && (timing.kernel == nullptr || timing.ms <= 0)) continue;
      const std::string mark =
          fmt::format("lap: {}{}", is_current ? "" : device.backend + " ", name_of(timing));
      if (!timing_row(gui, mark, timing, scale, is_current && timing.kernel == &engine.kernel(*example_)) ||
          timing.kernel == nullptr)
        continue;
      engine.switch_kernel(timing.kernel->name);
      if (!is_current) engine.switch_device(device.backend, device.index);
    }
    ImGui::Spacing();
  }
  if (!scale.baseline.empty())
    paragraph(
        fmt::format("A bar is a time, so shorter is faster. × is the speed-up over {}.", scale.baseline),
        theme::kDim);
}

}  // namespace hatviz::panels

// The device's two ceilings, with the running kernel as a dot, and what that kernel occupies.
#include <fmt/core.h>

#include <algorithm>

#include "app/window/panels/panels.hpp"
#include "support/text.hpp"

namespace hatviz::panels {
namespace {

/// "0.01", "100", "10k"
std::string power_of_ten(int power) {
  if (power >= 6 || power < -2) return fmt::format("1e{}", power);
  return power >= 3 ? fmt::format("{:g}k", std::pow(10, power - 3))
                    : fmt::format("{:g}", std::pow(10, power));
}

void footprint(Gui& gui, const Activity& activity) {
  const auto longest = std::max_element(activity.launches.begin(), activity.launches.end(),
                                        [](const auto& a, const auto& b) { return a.total_ms < b.total_ms; });
  if (longest == activity.launches.end()) return;
  const auto& [registers, shared_bytes, occupancy] = longest->footprint;
  const std::string whose = "Of " + longest->name + ", where the driver tells";
  fact(gui, "Registers", registers ? fmt::format("{} for each thread", *registers) : "–",
       "More registers leave room for fewer threads", whose);
  fact(gui, "Shared memory", shared_bytes ? format_bytes(*shared_bytes) : "–",
       "The fast memory that a block's threads share", whose);
  fact(gui, "Occupancy", occupancy ? fmt::format("{:.0f}%", 100 * *occupancy) : "–",
       "The share of a multiprocessor's threads that the kernel can keep there", whose);
}

}  // namespace

void roofline(Gui& gui, Engine& engine) {
  const WithFont font(gui.fonts().small);
  const std::optional<Roofs>& roofs = engine.roofs();
  const auto& measured = engine.measurement();
  if (!roofs || roofs->gb_per_s <= 0) {
    paragraph(roofs ? "This device's peaks cannot be measured." : "Measuring the peaks…", theme::kDim);
    return footprint(gui, engine.timings().last());
  }
  const bool is_double = measured && measured->is_double;
  const double peak = is_double ? roofs->double_gflops : roofs->float_gflops;
  ImGui::Dummy({ImGui::GetContentRegionAvail().x, gui.px(170)});
  gui.mark("roofline");
  gui.tooltip(
      "The blue line is the most that this device can do. On its slope, memory limits a kernel; on its flat "
      "part, arithmetic does",
      "The dot is the running kernel");
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), theme::kWell, gui.px(5));
  const ImVec2 low = ImGui::GetItemRectMin() + ImVec2(gui.px(38), gui.px(26));
  const ImVec2 size = ImGui::GetItemRectSize() - ImVec2(gui.px(50), gui.px(64));
  draw_text(ImGui::GetItemRectMin() + ImVec2(gui.px(6), gui.px(3)), FLT_MAX, "GFLOP/s", theme::kDim);
  draw_text(low + size + ImVec2(-width_of("flops for each byte"), gui.px(19)), FLT_MAX, "flops for each byte",
            theme::kDim);
  const double top = std::ceil(std::log10(roofs->float_gflops) + 0.1);
  const auto at = [&](double intensity, double gflops) {
    return low + ImVec2(size.x * static_cast<float>(std::clamp((std::log10(intensity) + 2) / 7, 0.0, 1.0)),
                        size.y * static_cast<float>(std::clamp((top - std::log10(gflops)) / 4, 0.0, 1.0)));
  };
  for (int i = 0; i <= 7; ++i) {
    const float x = std::round(low.x + size.x * static_cast<float>(i) / 7);
    const float y = std::round(low.y + size.y * static_cast<float>(i) / 4);
    draw.AddRectFilled({x, low.y}, {x + 1, low.y + size.y}, theme::kWell);
    const std::string across = power_of_ten(i - 2);
    if (i % 2 == 0)
      draw_text({x - std::round(width_of(across) / 2), low.y + size.y + gui.px(3)}, FLT_MAX, across,
                theme::kDim);
    if (i > 4) continue;
    draw.AddRectFilled({low.x, y}, {low.x + size.x, y + 1}, theme::kWell);
    const std::string up = power_of_ten(static_cast<int>(top) - i);
    draw_text({low.x - width_of(up) - gui.px(5), y - gui.px(7)}, FLT_MAX, up, theme::kDim);
  }
  const double start = std::max(0.01, std::pow(10, top - 4) / roofs->gb_per_s);
  for (const ImVec2 corner :
       {at(start, start * roofs->gb_per_s), at(peak / roofs->gb_per_s, peak), at(1e5, peak)})
    draw.PathLineTo(corner);
  draw.PathStroke(theme::kPresent, 0, 1.5F * gui.scale());

  fact(gui, is_double ? "Peak, double" : "Peak, float", format_rate(peak) + " GFLOP/s",
       "Billions of additions and multiplications in a second, measured on this device");
  fact(gui, "Peak, memory", format_rate(roofs->gb_per_s) + " GB/s",
       "Billions of bytes read or written in a second, measured on this device");
  if (measured && measured->flops > 0) {
    const Stale stale(engine.is_measurement_stale());
    const double intensity = measured->flops / measured->bytes;
    const double gflops = measured->flops / measured->compute_ms / 1e6;
    draw.AddCircleFilled(at(intensity, gflops), 4.5F * gui.scale(), theme::kAccent);
    fact(gui, "This kernel",
         fmt::format("{:.0f}% of its roof", 100 * gflops / std::min(peak, intensity * roofs->gb_per_s)),
         fmt::format("{} GFLOP/s, at {} flops a byte", format_rate(gflops), format_rate(intensity)));
    gui.mark("roofline dot");
  } else {
    paragraph("This work has no count of flops, and so no dot.", theme::kDim);
  }
  footprint(gui, engine.timings().last());
}

}  // namespace hatviz::panels

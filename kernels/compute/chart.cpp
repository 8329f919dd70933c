#include "kernels/compute/chart.hpp"

#include "kernels/compute/schedule.hpp"
#include "modules/compute_chart.hpp"

namespace hatviz::compute {

void draw_paper(Device& device, const Target& target, const DeviceSpan& ink) {
  device.launch(Kernel(modules::compute_chart(), "chart_paper"), line_of(target.size.area()), target.pixels,
                ink, static_cast<unsigned>(target.size.area()));
}

void draw_panel(Device& device, const Target& target, const ChartPanel& panel, const DeviceSpan& values) {
  const bool is_line = panel.kind == CHART_SIGNAL || panel.kind == CHART_SPECTRUM;
  const Geometry geometry =
      is_line ? line_of(panel.width, 32)
              : Geometry{{divide_up(panel.width, 32U), divide_up(panel.height, 8U)}, {32, 8}};
  device.launch(Kernel(modules::compute_chart(), is_line ? "chart_line" : "chart_heat"), geometry,
                target.pixels, values, panel, static_cast<unsigned>(target.size.width));
}

}  // namespace hatviz::compute

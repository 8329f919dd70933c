// A compute example's own panels: the race between its kernels, and the chosen one's source.
#include "app/examples/ladder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/window/panels/panels.hpp"
#include "support/text.hpp"

namespace hatviz::panels {
namespace {

/// Returns whether it was clicked.
bool lap_row(Gui& gui, const Lap& lap, Range ms, bool is_chosen) {
  const std::string name(lap.kernel != nullptr ? lap.kernel->name : "sequential, float64");
  const WithId id(name);
  const bool is_clicked = ImGui::InvisibleButton("lap", {ImGui::GetContentRegionAvail().x, gui.px(20)});
  gui.mark("lap: " + name);
  const ImVec2 low = ImGui::GetItemRectMin();
  const ImVec2 high = ImGui::GetItemRectMax();
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(
      low, high, ImGui::IsItemHovered() && lap.kernel != nullptr ? theme::kHover : theme::kWell, gui.px(4));
  if (lap.ms > 0) {
    const float length = (high.x - low.x) *
                         static_cast<float>(std::log(2 * ms.high / lap.ms) / std::log(2 * ms.high / ms.low));
    const ImU32 colour = (is_chosen ? theme::kAccent : theme::kPresent) & ~IM_COL32_A_MASK;
    draw.AddRectFilled(low, {low.x + length, high.y}, colour | IM_COL32(0, 0, 0, 84), gui.px(4));
  }
  const std::string time = lap.ms > 0            ? (lap.is_estimate ? "~" : "") + format_ms(lap.ms)
                           : lap.problem.empty() ? "…"
                                                 : "too large";
  const float time_width = ImGui::CalcTextSize(time.c_str()).x;
  const float y = std::round((low.y + high.y - ImGui::GetTextLineHeight()) / 2);
  draw_text({low.x + gui.px(7), y}, high.x - low.x - time_width - gui.px(20), name,
            is_chosen ? theme::kAccent : theme::kText);
  draw_text({high.x - time_width - gui.px(7), y}, FLT_MAX, time, theme::kText);
  gui.tooltip(
      as_sentence(std::string(lap.kernel != nullptr ? lap.kernel->summary : "the reference, on one thread")),
      !lap.problem.empty() ? as_sentence(lap.problem)
      : lap.is_estimate    ? "Estimated from a part of the work"
                           : "The best of a few runs");
  return is_clicked;
}

/// A comment flows as one paragraph. A line of code that is too long goes on further in.
void source_line(std::string_view line, bool is_in_kernel) {
  const float letter = ImGui::CalcTextSize("m").x;
  const size_t indent = std::min<size_t>(line.size() - trim(line).size(), 10);
  const auto room = static_cast<size_t>(std::max(24.0F, ImGui::GetContentRegionAvail().x / letter));
  std::string rest(trim(line));
  const bool is_comment = rest.starts_with("//");
  for (size_t at = 0; (at = rest.find('\n', at)) != std::string::npos;)
    rest.replace(at, rest.find_first_not_of("\n /", at) - at, " ");
  std::string lead(indent, ' ');
  do {
    const size_t gap = rest.size() + lead.size() <= room ? rest.size() : rest.rfind(' ', room - lead.size());
    const size_t end = gap == 0 || gap == std::string::npos ? rest.size() : gap;
    label(lead + rest.substr(0, end), is_comment ? (is_in_kernel ? theme::kPresent : theme::kFaint)
                                                 : (is_in_kernel ? theme::kText : theme::kDim));
    rest.erase(0, end + 1);
    lead = std::string(indent, ' ') + (is_comment ? "// " : "    ");
  } while (!rest.empty());
}

/// The end of the line at `at`, or of the paragraph if it is a comment.
size_t end_of_passage(std::string_view text, size_t at) {
  const auto is_prose = [&](size_t start) {
    const std::string_view line = trim(text.substr(start, text.find('\n', start) - start));
    return line.starts_with("//") && line.size() > 3;
  };
  size_t end = text.find('\n', at);
  while (is_prose(at) && end + 1 < text.size() && is_prose(end + 1)) end = text.find('\n', end + 1);
  return end;
}

}  // namespace

void race(Workspace& workspace) {
  Gui& gui = workspace.gui;
  const ExampleInfo& example = workspace.session.example();
  const Picture::Layer* newest = workspace.engine.picture(kMainCanvas).newest();
  if (newest == nullptr || newest->example != &example || !newest->progress.laps) return;
  const auto laps = newest->progress.laps;
  Range ms{INFINITY, 0};
  for (const Lap& lap : *laps) {
    if (lap.ms > 0) ms = {std::min(ms.low, lap.ms), std::max(ms.high, lap.ms)};
  }
  const WithFont font(gui.fonts().small);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(0, gui.px(3)));
  for (const Lap& lap : *laps) {
    if (lap_row(gui, lap, ms, lap.kernel == &workspace.engine.kernel(example)) && lap.kernel != nullptr)
      workspace.engine.switch_kernel(lap.kernel->name);
  }
  ImGui::PopStyleVar();
  const DeviceInfo& device = workspace.engine.device();
  paragraph(fmt::format("Longer is faster, on a log scale. On {}: {}{}", device.backend, device.name,
                        device.emulated ? ". No time here is a GPU's" : ""),
            device.emulated ? theme::kAccent : theme::kDim);
}

void kernel_source(Workspace& workspace, const Gui::Area& area) {
  Gui& gui = workspace.gui;
  const KernelVariant& kernel = workspace.engine.kernel(workspace.session.example());
  const Card card("source", {area.low, {}, area.high.x - area.low.x, area.high.y - area.low.y});
  const float side = ImGui::GetFrameHeight();
  const float right = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - side;
  ImGui::AlignTextToFramePadding();
  label(kernel.name, theme::kAccent);
  ImGui::SameLine();
  label(kernel.file, theme::kDim);
  ImGui::SameLine(right);
  if (icon_button(gui, "close source", Icon::close, {side, side})) workspace.shows_source = false;

  // Each kernel has a scroll position of its own, which starts at its comment.
  const WithId id(fmt::format("{} {}", kernel.file, kernel.name));
  const WithFont font(gui.fonts().code);
  ImGui::BeginChild("text",
                    {0, area.high.y - ImGui::GetCursorScreenPos().y - ImGui::GetStyle().WindowPadding.y - 1});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(0, 0));
  const auto [text, start] = source_of(kernel);
  const size_t end = text.find("\n}\n", start) + 1;
  int& frames_shown = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("frames"));
  for (size_t at = 0, next = 0; at < text.size(); at = next + 1) {
    next = end_of_passage(text, at);
    if (at == start && frames_shown < 3) {  // until the scroll bar has taken its room
      ++frames_shown;
      ImGui::SetScrollY(ImGui::GetCursorPosY());
    }
    source_line(text.substr(at, next - at), at >= start && at <= end);
  }
  ImGui::PopStyleVar();
  ImGui::EndChild();
  gui.mark("source: " + std::string(kernel.name));
}

}  // namespace hatviz::panels

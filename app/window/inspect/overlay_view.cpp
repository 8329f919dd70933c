#include "app/window/inspect/overlay_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/inspect/overlay_picture.hpp"
#include "app/window/notices.hpp"

namespace hatviz {
namespace {

constexpr float kChartHeight = 66;

/// The block's cells, enlarged, with a colour for each warp.
void draw_loupe(Gui& gui, const Focus& focus) {
  constexpr int64_t kMostCells = 128 * 128;
  const Patch& cells = focus.threads.cells;
  if (focus.thread == ThreadTable::kNone || cells.area() > kMostCells) return;
  const int64_t columns =
      cells.height == 1 ? std::min<int64_t>(cells.width, 32) : cells.width;  // a long row is folded
  const int64_t rows = divide_up(cells.area(), columns);
  const float side = std::min(
      {gui.px(12), gui.px(288) / static_cast<float>(columns), gui.px(200) / static_cast<float>(rows)});
  const float gap = side >= gui.px(5) ? gui.px(1) : 0;
  ImGui::Dummy({side * static_cast<float>(columns), side * static_cast<float>(rows)});
  for (int64_t cell = 0; cell < cells.area(); ++cell) {
    const int thread = focus.threads.threads[static_cast<size_t>(cell)];
    if (thread == ThreadTable::kNone) continue;
    const int64_t row = cell / columns;
    const ImVec2 low =
        ImGui::GetItemRectMin() + ImVec2(static_cast<float>(cell % columns), static_cast<float>(row)) * side;
    const ImU32 warp = distinct_colour(static_cast<size_t>(thread / 32));
    const ImU32 colour = thread == focus.thread             ? IM_COL32_WHITE
                         : thread / 32 == focus.thread / 32 ? warp
                                                            : warp & 0x80FFFFFF;
    ImGui::GetWindowDrawList()->AddRectFilled(low, low + ImVec2(side - gap, side - gap), colour);
  }
}

void draw_scale(Gui& gui, Overlay overlay, const std::string& hottest) {
  constexpr int kSteps = 16;
  label(overlay == Overlay::memory ? "1" : "0", theme::kDim);
  ImGui::SameLine();
  ImGui::Dummy({gui.px(5) * kSteps, ImGui::GetTextLineHeight()});
  for (int i = 0; i < kSteps; ++i) {
    const ImVec2 low = ImGui::GetItemRectMin() + ImVec2(gui.px(5) * static_cast<float>(i), gui.px(3));
    const ImU32 left = heat_colour(1.0 * i / kSteps);
    const ImU32 right = heat_colour((i + 1.0) / kSteps);
    ImGui::GetWindowDrawList()->AddRectFilledMultiColor(low, low + ImVec2(gui.px(5), gui.px(9)), left, right,
                                                        right, left);
  }
  ImGui::SameLine();
  label(hottest, theme::kDim);
  if (overlay == Overlay::memory)
    gui.tooltip("A transaction is a 32-byte sector of global memory, or one turn of shared memory's banks",
                "A request is one warp's load or store");
}

/// One line, with the whole text in a tooltip if it is cut.
void legend_line(Gui& gui, std::string_view text, ImU32 colour) {
  const float width = std::max(1.0F, ImGui::GetContentRegionAvail().x);
  ImGui::Dummy({width, ImGui::GetTextLineHeight()});
  draw_text(ImGui::GetItemRectMin(), width, text, colour);
  if (width_of(text) > width) gui.tooltip(text);
}

}  // namespace

void OverlayView::show(std::shared_ptr<const Findings> findings) {
  if (findings == findings_) return;
  findings_ = std::move(findings);
  const auto upload = [](std::optional<gl::Texture>& texture, const Image* image) {
    texture.reset();
    if (image != nullptr && !image->size.empty()) texture.emplace(image->size, image->pixels.data());
  };
  upload(layer_, findings_ ? &findings_->layer : nullptr);
  upload(chart_, findings_ ? &findings_->chart.image : nullptr);
}

void OverlayView::draw_layer() const {
  if (layer_)
    ImGui::GetWindowDrawList()->AddImage(texture_id(*layer_), ImGui::GetItemRectMin(),
                                         ImGui::GetItemRectMax());
}

void OverlayView::draw_focus(Gui& gui, const Focus& focus) {
  if (focus.lines.empty()) return;
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const ImVec2 corner = ImGui::GetItemRectMin();
  const auto each = [&](const std::vector<Rectangle>& areas, ImU32 colour, bool is_filled) {
    for (const Rectangle& area : areas) {
      const ImVec2 low = corner + ImVec2(static_cast<float>(area.left), static_cast<float>(area.top));
      const ImVec2 high = corner + ImVec2(static_cast<float>(area.right), static_cast<float>(area.bottom));
      is_filled ? draw.AddRectFilled(low, high, colour)
                : draw.AddRect(low - ImVec2(1, 1), high + ImVec2(1, 1), colour, 0, 0, gui.px(1));
    }
  };
  constexpr ImU32 kTile = IM_COL32(80, 240, 140, 255);
  each(focus.trace.opened, IM_COL32(96, 190, 234, 90), false);
  each(focus.trace.tile, kTile & 0xB0FFFFFF, true);
  each(focus.trace.read, IM_COL32_WHITE, true);
  each(focus.own, IM_COL32_WHITE, false);
  ImGui::BeginTooltip();
  for (const std::string& line : focus.lines) label(line);
  draw_loupe(gui, focus);
  {
    const WithFont font(gui.fonts().small);
    if (!focus.trace.read.empty()) label("White: what this thread reads", theme::kDim);
    if (!focus.trace.tile.empty()) label("Green: its block's first tile in shared memory", kTile);
    if (!focus.trace.opened.empty())
      label(fmt::format("Blue: the {} nodes of the tree that it opens", focus.trace.opened.size()),
            theme::kPresent);
  }
  ImGui::EndTooltip();
}

float OverlayView::legend_height(Overlay overlay) {
  return overlay == Overlay::none ? 0 : overlay == Overlay::cost ? 62 + kChartHeight : 44;
}

void OverlayView::draw_legend(Gui& gui, Overlay overlay, std::string_view absence) const {
  const WithFont font(gui.fonts().small);
  const float end = ImGui::GetCursorPosY() + gui.px(legend_height(overlay));
  ImGui::Dummy({0, 0});
  if (!findings_ || !findings_->problem.empty()) {
    paragraph(findings_ ? as_sentence(findings_->problem) : absence,
              findings_ ? theme::kProblem : theme::kDim);
  } else {
    if (overlay != Overlay::blocks) {
      draw_scale(gui, overlay, findings_->hottest);
      ImGui::SameLine(0, gui.px(14));
    }
    legend_line(gui,
                overlay == Overlay::blocks ? "Point at the picture to see a block, its warps and its threads"
                                           : findings_->totals,
                theme::kText);
    legend_line(gui, findings_->method, theme::kDim);
    gui.mark("legend");
  }
  if (chart_) {
    legend_line(gui, findings_->chart.caption, theme::kDim);
    ImGui::Dummy({ImGui::GetContentRegionAvail().x, gui.px(kChartHeight - 4)});
    gui.mark("unit chart");
    gui.tooltip("A row for each, with its blocks from left to right",
                "The dark part at the right is the tail: some have finished, and wait for the rest");
    ImGui::GetWindowDrawList()->AddRectFilled(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), theme::kWell);
    ImGui::GetWindowDrawList()->AddImage(texture_id(*chart_), ImGui::GetItemRectMin(),
                                         ImGui::GetItemRectMax());
  }
  ImGui::SetCursorPosY(end - ImGui::GetStyle().ItemSpacing.y);
  ImGui::Dummy({0, 0});
}

void draw_lanes(Gui& gui, const WarpRequest& request) {
  const uint64_t unit_bytes = request.is_shared ? 4 : 32;
  std::map<uint64_t, std::set<uint64_t>> targets;  // for each sector or bank, the words or sectors in it
  const auto each_touch = [&](const auto& visit) {
    for (unsigned lane = 0; lane < 32; ++lane) {
      const uint64_t address = request.addresses.at(lane);
      for (uint64_t unit = address / unit_bytes;
           (request.lanes >> lane & 1) != 0 && unit * unit_bytes < address + request.bytes; ++unit)
        visit(lane, request.is_shared ? unit % 32 : unit, unit);
    }
  };
  each_touch([&](unsigned /*lane*/, uint64_t target, uint64_t unit) { targets[target].insert(unit); });
  size_t turns = 0;
  for (const auto& [target, units] : targets) turns = std::max(turns, units.size());
  const std::string cost =
      request.is_shared
          ? fmt::format("{} of 32 banks, in {} turn{}", targets.size(), turns, turns == 1 ? "" : "s")
          : fmt::format("{} sector{} of 32 bytes", targets.size(), targets.size() == 1 ? "" : "s");
  const WithFont font(gui.fonts().small);
  const float width = ImGui::GetContentRegionAvail().x;
  ImGui::Dummy({width, gui.px(kLanesHeight) - ImGui::GetStyle().ItemSpacing.y});
  gui.mark("lanes: " + cost);
  gui.tooltip(
      "The upper row is a warp's 32 lanes. The lower is what they touch",
      request.is_shared ? "A bank serves one word in each turn" : "Memory is read a whole sector at a time");
  const ImVec2 low = ImGui::GetItemRectMin();
  draw_text(low, width,
            fmt::format("{} {} of {} bytes a lane: {}", request.is_shared ? "Shared" : "Global",
                        request.is_write ? "store" : "load", request.bytes, cost),
            theme::kText);
  const float pitch = width / 32;
  const float lower_pitch = width / static_cast<float>(std::max<size_t>(targets.size(), 32));
  const float height = gui.px(9);
  const auto place_of = [&](uint64_t target) {
    const auto rank = static_cast<float>(std::distance(targets.begin(), targets.find(target)));
    const float spread = width / static_cast<float>(targets.size());
    return low +
           ImVec2(request.is_shared ? pitch * (static_cast<float>(target) + 0.5F) : spread * (rank + 0.5F),
                  gui.px(60));
  };
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const auto box = [&](ImVec2 top, float side, ImU32 colour) {
    draw.AddRectFilled(top - ImVec2(side / 2 - 1, 0), top + ImVec2(side / 2 - 1, height), colour, gui.px(2));
  };
  const auto lane_top = [&](unsigned lane) {
    return low + ImVec2(pitch * (static_cast<float>(lane) + 0.5F), gui.px(18));
  };
  for (unsigned lane = 0; lane < 32; ++lane) {
    box(lane_top(lane), pitch, (request.lanes >> lane & 1) != 0 ? theme::kDim : theme::kWell);
    if (request.is_shared) box(lane_top(lane) + ImVec2(0, gui.px(42)), pitch, theme::kWell);
  }
  each_touch([&](unsigned lane, uint64_t target, uint64_t /*unit*/) {
    const ImU32 colour = targets[target].size() > 1 ? theme::kProblem : distinct_colour(target);
    draw.AddLine(lane_top(lane) + ImVec2(0, height), place_of(target), colour, gui.scale());
    box(place_of(target), lower_pitch, colour);
  });
}

}  // namespace hatviz

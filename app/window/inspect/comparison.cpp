#include "app/window/inspect/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/inspect/overlay_picture.hpp"
#include "app/window/gui/splitters.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

void figure_row(Gui& gui, std::string_view name, const std::array<std::string, 3>& cells, ImU32 colour,
                std::string_view help) {
  const float width = ImGui::GetContentRegionAvail().x;
  ImGui::Dummy({width, ImGui::GetTextLineHeight()});
  gui.tooltip(help);
  draw_text(ImGui::GetItemRectMin(), 0.3F * width, name, theme::kDim);
  for (size_t i = 0; i < cells.size(); ++i) {
    const float right = width * std::array{0.57F, 0.85F, 1.0F}.at(i);
    const float shown = std::min(width_of(cells[i]), 0.27F * width);
    draw_text(ImGui::GetItemRectMin() + ImVec2(std::round(right - shown), 0), shown + 1, cells[i], colour);
  }
}

/// For each pair of ends, how many lines they have in common.
std::vector<std::vector<uint16_t>> common_lines(const std::vector<std::string_view>& a,
                                                const std::vector<std::string_view>& b) {
  std::vector common(a.size() + 1, std::vector<uint16_t>(b.size() + 1));
  for (size_t i = a.size(); i-- > 0;) {
    for (size_t j = b.size(); j-- > 0;)
      common[i][j] = a[i] == b[j] ? static_cast<uint16_t>(common[i + 1][j + 1] + 1)
                                  : std::max(common[i + 1][j], common[i][j + 1]);
  }
  return common;
}

}  // namespace

void draw_figure_table(Gui& gui, std::array<std::string_view, 2> titles,
                       const std::array<KernelFigures, 2>& figures, bool has_counters) {
  figure_row(gui, "", {std::string(titles[0]), std::string(titles[1]), "Ratio"}, theme::kDim,
             fmt::format("{}, and {}", titles[0], titles[1]));
  const auto row = [&](std::string_view name, std::string_view help, const auto& value_of,
                       const auto& format) {
    const std::optional<double> first = value_of(figures[0]);
    const std::optional<double> second = value_of(figures[1]);
    figure_row(gui, name,
               {first ? format(*first) : "–", second ? format(*second) : "–",
                first > 0 && second ? fmt::format("{:.2f}×", *second / *first) : "–"},
               theme::kText, help);
  };
  row(
      "Time", "In kernels, for one picture. On emu it is no GPU's time",
      [](const KernelFigures& side) { return side.ms > 0 ? std::optional(side.ms) : std::nullopt; },
      format_ms);
  if (!has_counters) return;
  const auto count = [&](std::string_view name, std::string_view help, uint64_t Counters::*member) {
    row(
        name, help,
        [=](const KernelFigures& side) {
          return side.counters ? std::optional(static_cast<double>(*side.counters.*member)) : std::nullopt;
        },
        [](double value) {
          return value < 1e6 ? fmt::format("{:.0f}", value) : format_rate(value / 1e6) + " M";
        });
  };
  count("Instructions", "Of PTX, once for each warp that runs them", &Counters::warp_instructions);
  count("Issue slots", "Instructions, weighted by what they cost on that card", &Counters::issue_slots);
  count("Sectors", "Pieces of 32 bytes, to or from global memory", &Counters::global_sectors);
  count("Bank conflicts", "Extra turns that shared memory needs", &Counters::bank_conflicts);
}

std::string source_difference(std::string_view before, std::string_view after) {
  constexpr size_t kMostLines = 3000;
  constexpr size_t kContext = 2;
  const std::vector<std::string_view> a = lines_of(before);
  const std::vector<std::string_view> b = lines_of(after);
  if (std::max(a.size(), b.size()) > kMostLines) return "// These sources are too long to compare.\n";
  const auto common = common_lines(a, b);
  std::vector<std::string> lines;
  for (size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    const bool is_same = i < a.size() && j < b.size() && a[i] == b[j];
    const bool is_gone = !is_same && i < a.size() && (j == b.size() || common[i + 1][j] >= common[i][j + 1]);
    lines.push_back(fmt::format("{} {}\n",
                                is_same   ? ' '
                                : is_gone ? '-'
                                          : '+',
                                is_same || is_gone ? a[i] : b[j]));
    i += is_same || is_gone ? 1 : 0;
    j += is_gone ? 0 : 1;
  }
  std::string text;
  for (size_t i = 0, last = 0; i < lines.size(); ++i) {
    const size_t first = i - std::min(i, kContext);
    const auto near = std::span(lines).subspan(first, std::min(i + kContext + 1, lines.size()) - first);
    if (std::ranges::all_of(near, [](const std::string& line) { return line[0] == ' '; })) continue;
    text += (std::exchange(last, i) + 1 < i && !text.empty() ? "  …\n" : "") + lines[i];
  }
  return text.empty() ? "// The sources are the same.\n" : text;
}

void Comparison::pin(KernelResult result, const gl::Texture& picture) {
  unpin();
  pinned_ = std::move(result);
  image_ = Image(picture.size());
  picture.read(std::as_writable_bytes(std::span(image_.pixels)));
  texture_.emplace(image_.size, image_.pixels.data());
}

void Comparison::unpin() {
  std::array retired{std::move(texture_), std::move(difference_)};
  *this = Comparison();
  retired_ = std::move(retired);
}

void Comparison::compare_pixels(const gl::Texture& now) {
  Image image(now.size());
  now.read(std::as_writable_bytes(std::span(image.pixels)));
  std::array<uint32_t, 256> colours{0xFF000000};
  for (size_t level = 1; level < colours.size(); ++level)
    colours[level] = heat_colour(0.25 + std::log2(level) / 8);
  size_t unlike = 0;
  int largest = 0;
  for (size_t i = 0; i < image.pixels.size(); ++i) {
    int apart = 0;
    for (int shift = 0; shift < 24; shift += 8)
      apart = std::max(apart, std::abs(static_cast<int>(image.pixels[i] >> shift & 255) -
                                       static_cast<int>(image_.pixels[i] >> shift & 255)));
    unlike += apart > 0 ? 1 : 0;
    largest = std::max(largest, apart);
    image.pixels[i] = colours[static_cast<size_t>(apart)];
  }
  difference_.emplace(image.size, image.pixels.data());
  pixel_summary_ =
      unlike == 0 ? "The pictures are the same"
                  : fmt::format("{:.3g}% of pixels differ, by up to {} levels",
                                100.0 * static_cast<double>(unlike) / static_cast<double>(image.size.area()),
                                largest);
}

void Comparison::draw_on_picture(Gui& gui, const gl::Texture* now, uint64_t number) {
  retired_ = {};
  if (!pinned_) return;
  const ImVec2 low = ImGui::GetItemRectMin();
  const ImVec2 high = ImGui::GetItemRectMax();
  if (now != nullptr && std::exchange(compared_number_, number) != number) {
    difference_.reset();
    pixel_summary_ = "The pinned picture has another size, so its pixels are not compared";
    if (now->size() == image_.size) compare_pixels(*now);
  }
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  if (shows_difference_ && difference_) return draw.AddImage(texture_id(*difference_), low, high);
  const float x = std::round(std::lerp(low.x, high.x, wipe_));
  draw.AddImage(texture_id(*texture_), low, {x, high.y}, {0, 0}, {(x - low.x) / (high.x - low.x), 1});
  draw.AddRectFilled({x - gui.px(1), low.y}, {x + gui.px(1), high.y}, theme::kText);
  const WithFont font(gui.fonts().small);
  const std::string title = "Pinned: " + pinned_->title;
  const ImVec2 corner{x - width_of(title) - gui.px(14), high.y - gui.px(28)};
  draw.AddRectFilled(corner, {x - gui.px(4), corner.y + gui.px(20)}, theme::kPanel, gui.px(4));
  draw_text(corner + ImVec2(gui.px(5), gui.px(3)), FLT_MAX, title, theme::kText);
  if (const auto moved = splitter(gui, "wipe", {{x, low.y}, {x, high.y}}))
    wipe_ = std::clamp((*moved - low.x) / (high.x - low.x), 0.02F, 0.98F);
}

const std::string& Comparison::draw_panel(Gui& gui, const KernelResult& now) {
  if (button(gui, "Wipe", !shows_difference_)) shows_difference_ = false;
  gui.tooltip("The pinned picture is on the left of a line that you can drag");
  ImGui::SameLine();
  if (button(gui, "Difference", shows_difference_)) shows_difference_ = true;
  gui.tooltip("Black where the pictures are the same, and brighter the more they differ");
  const WithFont font(gui.fonts().small);
  label(pixel_summary_, theme::kDim);
  draw_figure_table(gui, {pinned_->title, now.title}, {pinned_->figures, now.figures}, true);
  label(pinned_->is_emulated || now.is_emulated
            ? "Counts are scaled up from a sample. An emulated time is no GPU's."
            : "Counts are scaled up from a sample, in the emulator.",
        theme::kFaint);
  if (std::exchange(compared_source_, now.source) != now.source || source_difference_.empty())
    source_difference_ = source_difference(pinned_->source, now.source);
  return source_difference_;
}

}  // namespace hatviz

// Draws the kernel pane's header and its three tabs.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/inspect/block_values.hpp"
#include "app/window/inspect/kernel_pane.hpp"
#include "app/window/inspect/overlay_view.hpp"
#include "app/window/screenshots.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

/// A line's share of the issue slots, and then what the overlay is about.
editor::MarginNote margin_note(Overlay overlay, const Counters& line, const Counters& total) {
  const double share =
      static_cast<double>(line.issue_slots) / static_cast<double>(std::max<uint64_t>(total.issue_slots, 1));
  const std::string first = share < 0.005 ? " <1%" : fmt::format("{:3.0f}%", 100 * share);
  if (overlay != Overlay::divergence && overlay != Overlay::memory)
    return {first, static_cast<float>(std::sqrt(share))};
  const BlockValue value = value_of(overlay, line);
  const std::string second = value.whole == 0             ? ""
                             : overlay == Overlay::memory ? fmt::format("{:.1f}", value.ratio())
                                                          : fmt::format("{:.0f}%", 100 * value.ratio());
  return {fmt::format("{} {:>4}", first, second), static_cast<float>(heat_of(overlay, value.ratio()))};
}

std::string_view margin_help(Overlay overlay) {
  if (overlay == Overlay::divergence) return "Margin: share of issue slots; idle lanes";
  return overlay == Overlay::memory ? "Margin: share of issue slots; transactions a request"
                                    : "Margin: share of issue slots";
}

}  // namespace

bool KernelPane::draw() {
  const bool stays = draw_header();
  if (tab_ == Tab::compare) {
    draw_compare();
  } else if (!editor_) {
    paragraph(sampler_problem().empty()
                  ? "This kernel is made from your code. Pause it, and its CUDA shows here with its counters."
                  : as_sentence(sampler_problem()),
              theme::kDim);
  } else {
    tab_ == Tab::ptx ? draw_ptx() : draw_source();
  }
  return stays;
}

bool KernelPane::draw_header() {
  const float side = ImGui::GetFrameHeight();
  const float right = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - side;
  for (const auto& [tab, title] :
       {std::pair(Tab::source, "Source"), std::pair(Tab::ptx, "PTX"), std::pair(Tab::compare, "Compare")}) {
    if (button(gui, title, tab_ == tab)) tab_ = tab;
    ImGui::SameLine();
  }
  draw_launches(std::max(gui.px(40), right - ImGui::GetCursorPosX() - gui.px(4)));
  ImGui::SameLine(right);
  const bool closes = icon_button(gui, "close source", Icon::close, {side, side});
  gui.tooltip("Close", info_of(Action::kernels).keys_label);
  return !closes;
}

void KernelPane::draw_launches(float width) {
  const auto titled = [&](const std::string& name) {
    const auto launch = std::ranges::find(activity_.launches, name, &LaunchSummary::name);
    if (launch != activity_.launches.end())
      return fmt::format("{}, {:.0f}%", name, 100 * launch->total_ms / std::max(activity_.kernel_ms(), 1e-9));
    return findings_ != nullptr && findings_->kernel == name && !activity_.launches.empty()
               ? name + ", only counted"
               : name;
  };
  std::vector<std::string> names = names_of(activity_.launches);
  if (findings_ != nullptr && !findings_->kernel.empty() && std::ranges::count(names, findings_->kernel) == 0)
    names.push_back(findings_->kernel);
  const DropDown list(gui, "launch", titled(launch_), width,
                      "The picture's kernels, with their shares of its time", source_ ? source_->file : "");
  for (const std::string& name : names) {
    if (list && list_row(gui, "launch: " + name, {titled(name), name == launch_})) picked_ = name;
  }
}

editor::Annotations KernelPane::annotations() const {
  editor::Annotations marks{edit.errors()};
  if (source_ && !is_editing_) {
    marks.first_highlighted = source_->first_line;
    marks.last_highlighted = source_->last_line;
  }
  if (!is_counted()) return marks;
  std::map<int, Counters> lines;
  for (const auto& [where, counters] : findings_->profile.lines) {
    if (is_own_file(where)) lines[where.line].add(counters);
  }
  const Overlay overlay = inspection.overlay;
  marks.margin_columns = overlay == Overlay::divergence || overlay == Overlay::memory ? 9 : 4;
  marks.margin = [lines = std::move(lines), overlay, total = findings_->profile.total](int line) {
    const auto found = lines.find(line);
    return found != lines.end() ? margin_note(overlay, found->second, total) : editor::MarginNote();
  };
  return marks;
}

const std::vector<WarpRequest>* KernelPane::requests_at_caret() const {
  if (!is_counted() || focus_ == nullptr) return nullptr;
  for (const auto& [where, requests] : focus_->trace.requests) {
    if (where.line == editor_->caret_line() && is_own_file(where)) return &requests;
  }
  return nullptr;
}

void KernelPane::draw_source() {
  const KernelVariant& kernel = engine.kernel(session.example());
  const std::vector<WarpRequest>* requests = requests_at_caret();
  const bool has_knobs = is_editing_ && !kernel.knobs.empty();
  const float fixed =
      edit.results_height() + (has_knobs ? ImGui::GetFrameHeightWithSpacing() *
                                               static_cast<float>(divide_up<size_t>(kernel.knobs.size(), 2))
                                         : 0);
  const float spare = ImGui::GetContentRegionAvail().y - fixed - gui.px(120);
  const size_t diagrams =
      requests == nullptr
          ? 0
          : std::min(requests->size(), static_cast<size_t>(std::max(0.0F, spare / gui.px(kLanesHeight))));
  const float below = fixed + static_cast<float>(diagrams) * gui.px(kLanesHeight);
  if (std::exchange(below_text_, below) < below) editor_->show_caret();
  ImGui::BeginChild("text", {0, -below}, false,
                    ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
  if (editor_->draw(gui, "source: " + std::string(kernel.name), annotations()) && source_)
    edit.change(*source_, editor_->text());
  draw_buttons();
  editor_->draw_tools(gui, requests != nullptr ? "Below: " + focus_->warp
                           : is_counted()      ? margin_help(inspection.overlay)
                                               : "");
  ImGui::EndChild();
  for (size_t i = 0; i < diagrams; ++i) draw_lanes(gui, (*requests)[i]);
  if (has_knobs) draw_knobs();
  edit.draw_results();
}

void KernelPane::draw_knobs() {
  const KernelVariant& kernel = engine.kernel(session.example());
  const KernelEdit text{"", editor_->text()};
  Knobs knobs;
  try {
    knobs = text.knobs_for(kernel);
  } catch (const InputError&) {
    knobs.clear();  // the trial reports it, and a slider writes the line again
  }
  const WithFont font(gui.fonts().small);
  const float width = half_width();
  for (size_t i = 0; i < kernel.knobs.size(); ++i) {
    const Knob& knob = kernel.knobs[i];
    if (i % 2 == 1) ImGui::SameLine();
    ImGui::Dummy({gui.px(116), ImGui::GetFrameHeight()});
    draw_text(ImGui::GetItemRectMin() + ImGui::GetStyle().FramePadding, gui.px(112),
              fmt::format("{} {}", knob.name, knob.value_in(knobs)), theme::kText);
    ImGui::SameLine(0, 0);
    const double doublings = std::log2(knob.most / knob.least);
    const auto moved =
        slider(gui, fmt::format("knob: {}", knob.name),
               std::log2(1.0 * knob.value_in(knobs) / knob.least) / doublings, width - gui.px(116));
    gui.tooltip("A size of this kernel. It is a macro in its source, and the launch follows it");
    const unsigned value = moved ? knob.least << std::lround(*moved * doublings) : knob.value_in(knobs);
    if (value == knob.value_in(knobs)) continue;
    knobs[std::string(knob.name)] = value;
    set_text(text.with_knobs(knobs));
  }
}

void KernelPane::draw_buttons() {
  if (!source_ || !source_->file.ends_with(".cu")) return ImGui::Dummy({0, ImGui::GetFrameHeight()});
  if (!engine.device().traits.has_compiler) {
    const DropDown list(gui, "edit on", "Edit on…", gui.px(104),
                        "An edit needs a back end that compiles kernels");
    for (const Backend& backend : backends()) {
      if (!list || !backend.traits.has_compiler ||
          !list_row(gui, fmt::format("edit on: {}", backend.name), {backend.name}))
        continue;
      engine.switch_device(std::string(backend.name), std::nullopt);
      start_editing();
    }
  } else if (!is_editing_) {
    if (button(gui, "Edit")) {
      start_editing();
      editor_->take_keyboard();
    }
    gui.tooltip("The picture follows your edit, once it has been tried");
  } else {
    if (button(gui, "Revert")) revert();
    gui.tooltip("Back to the built-in kernel. Ctrl+Z in the text brings your edit back");
    ImGui::SameLine();
    if (button(gui, "Save")) {
      notices.attempt([this] {
        const fs::path path =
            write_new_file(output_folder() / fs::path(source_->file).filename(), editor_->text());
        notices.say(fmt::format("Saved {}. Run it with --kernel {} --kernel-source", path.string(),
                                engine.kernel(session.example()).name));
      });
    }
    gui.tooltip("As a new file, for --kernel-source");
  }
}

void KernelPane::draw_read_only(std::optional<editor::TextEditor>& viewer, std::string_view name,
                                const std::string& text, editor::Language language,
                                const editor::Annotations& marks, std::string_view note) {
  if (!viewer || viewer->text() != text)
    viewer.emplace(remembered, text, language, editor::Access::read_only);
  viewer->draw(gui, name, marks);
  ImGui::Dummy({0, ImGui::GetFrameHeight()});
  viewer->draw_tools(gui, note);
}

void KernelPane::draw_ptx() {
  if (!is_counted()) {
    return paragraph(!sampler_problem().empty() ? as_sentence(sampler_problem())
                                                : "PTX is shown for the kernel that is counted, once the "
                                                  "picture is finished. Host code has none.",
                     theme::kDim);
  }
  const int line = editor_->caret_line();
  if (std::exchange(ptx_shown_, {findings_->ptx, line}) != std::pair(findings_->ptx, line)) {
    const std::string_view file = !source_                       ? ""
                                  : engine.edit() && is_editing_ ? std::string_view(engine.edit()->name)
                                                                 : source_->file;
    ptx_text_ = ptx_of_line(*findings_->ptx, launch_, file, line);
    if (ptx_text_.empty()) ptx_text_ = "// No instruction comes from this line. Click another in Source.\n";
  }
  {
    const WithFont font(gui.fonts().mono);
    paragraph(trim(lines_of(editor_->text()).at(static_cast<size_t>(line - 1))), theme::kAccent);
  }
  draw_read_only(ptx_viewer_, "ptx text", ptx_text_, editor::Language::ptx, {},
                 fmt::format("From line {}", line));
}

void KernelPane::draw_compare() {
  if (button(gui, comparison.is_pinned() ? "Pin this instead" : "Pin this result", !comparison.is_pinned()))
    pin();
  if (!comparison.is_pinned())
    return paragraph(
        "Then choose another kernel or back end, or edit this one. The two are set side by side: pictures, "
        "times, counters and sources.",
        theme::kDim);
  ImGui::SameLine();
  if (button(gui, "Unpin")) return comparison.unpin();
  ImGui::SameLine();
  const std::string& difference = comparison.draw_panel(gui, result());
  const auto mark = [lines = lines_of(difference)](int line) {
    const bool is_added =
        static_cast<size_t>(line) <= lines.size() && lines[static_cast<size_t>(line - 1)].starts_with('+');
    return editor::MarginNote{"", is_added ? 1.0F : 0.0F};
  };
  draw_read_only(difference_viewer_, "source difference", difference, editor::Language::cuda,
                 {.margin_columns = 1, .margin = mark}, "− pinned, + on show");
}

}  // namespace hatviz

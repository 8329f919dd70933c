// What the user's code offers: a control for each of its uniforms, and its clock.
#include <fmt/format.h>

#include "app/window/panels/panels.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz::panels {
namespace {

class ControlRow {
 public:
  ControlRow(Workspace& workspace, const Control& control)
      : workspace_(workspace), gui_(workspace.gui), control_(control), value_(control.initial) {
    try {
      value_ = value_of(control, settings());
    } catch (const InputError&) {
      return;  // an edit has changed its type
    }
  }

  void draw() {
    const WithId id(control_.name);
    const float reset_width = gui_.px(20);
    const float end = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - reset_width + gui_.px(4);
    for (size_t k = 0; k < (control_.is_colour ? 1 : value_.size()); ++k) {
      const std::string name =
          control_.name + (value_.size() == 1 || control_.is_colour ? "" : std::string{'.', "xyzw"[k]});
      caption(gui_, name);
      gui_.tooltip(name, control_.help);
      const float width = end - ImGui::GetCursorPosX() - gui_.px(2);
      if (control_.is_colour) {
        draw_colour(width);
      } else if (control_.kind != Parameter::Kind::boolean) {
        draw_number(name, k, width);
      } else if (toggle(gui_, name, value_[k] != 0)) {
        set(k, value_[k] != 0 ? 0 : 1);
      }
      if (k > 0 || value_ == control_.initial) continue;
      ImGui::SameLine(end);
      if (icon_button(gui_, control_.name + " reset", Icon::revert, {reset_width, ImGui::GetFrameHeight()}))
        apply(control_.initial);
    }
  }

 private:
  const std::string& settings() const { return workspace_.session.params().get<std::string>("set"); }
  void apply(const std::vector<double>& value) {
    workspace_.assign({{"set", with_value(settings(), control_, value)}}, control_.name);
  }
  void set(size_t component, double number) {
    std::vector<double> value = value_;
    value[component] = control_.kind == Parameter::Kind::real ? number : std::round(number);
    apply(value);
  }

  void draw_number(const std::string& name, size_t k, float width) {
    if (const auto range = control_.range) {
      const float field_width = gui_.px(70);
      const double length = range->high - range->low;
      if (const auto moved = slider(gui_, name + " slider", (value_[k] - range->low) / length,
                                    width - field_width - gui_.px(5))) {
        const double per_step = std::pow(10, -std::floor(std::log10(length / 100)));
        set(k, std::round((range->low + *moved * length) * per_step) / per_step + 0.0);
      }
      gui_.tooltip(name, control_.help);
      ImGui::SameLine(0, gui_.px(5));
      width = field_width;
    }
    const WithFont font(gui_.fonts().mono);
    const auto entry =
        text_field(gui_, name, fmt::format("{}", value_[k]), width, "", brief_number(value_[k]));
    if (!entry) return;
    const auto number = parse_real(trim(entry->text));
    if (number) return set(k, *number);
    workspace_.notices.complain(fmt::format("{} takes a number, not {}", name, quote(entry->text)));
  }

  void draw_colour(float width) {
    std::array<float, 4> colour{0, 0, 0, 1};
    std::copy(value_.begin(), value_.end(), colour.begin());
    const DropDown list(gui_, control_.name, "", width, control_.name, control_.help);
    const auto paint = [&, area = list.area()](ImDrawList& draw) {
      draw.AddRectFilled(area.low + ImVec2(gui_.px(5), gui_.px(5)),
                         area.high - ImVec2(gui_.px(24), gui_.px(5)),
                         ImGui::ColorConvertFloat4ToU32({colour[0], colour[1], colour[2], 1}), gui_.px(3));
    };
    paint(*card_);
    if (!list) return;
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x);
    const ImGuiColorEditFlags flags =
        ImGuiColorEditFlags_NoSidePreview | ImGuiColorEditFlags_NoSmallPreview | ImGuiColorEditFlags_NoLabel |
        ImGuiColorEditFlags_DisplayHex | ImGuiColorEditFlags_NoOptions |
        (value_.size() == 4 ? ImGuiColorEditFlags_AlphaBar : ImGuiColorEditFlags_NoAlpha);
    const bool is_changed = ImGui::ColorPicker4("##picker", colour.data(), flags);
    gui_.mark(control_.name + " picker");
    if (!is_changed) return;
    std::vector<double> value;
    for (size_t k = 0; k < value_.size(); ++k) value.push_back(std::round(1000.0 * colour[k]) / 1000);
    apply(value);
  }

  Workspace& workspace_;
  Gui& gui_;
  const Control& control_;
  std::vector<double> value_;
  ImDrawList* card_ = ImGui::GetWindowDrawList();
};

}  // namespace

void controls(Workspace& workspace) {
  Gui& gui = workspace.gui;
  const std::string name = workspace.session.example().navigator->name_view(workspace.session.params());
  caption(gui, "Shader");
  const float width = ImGui::GetContentRegionAvail().x - gui.px(52);
  ImGui::Dummy({width - ImGui::GetStyle().ItemSpacing.x, ImGui::GetFrameHeight()});
  draw_text(ImGui::GetItemRectMin() + ImGui::GetStyle().FramePadding, width - gui.px(16), name, theme::kText);
  gui.tooltip(workspace.session.params().get<std::string>("shader"));
  ImGui::SameLine();
  if (button(gui, "Edit", workspace.studio.shows_editor, gui.px(52))) workspace.perform(Action::editor);
  gallery(workspace);

  const Workbench* bench = workspace.studio.bench();
  if (bench == nullptr || bench->controls.empty()) return;
  ImGui::Spacing();
  if (!section(gui, "Uniforms")) return;
  for (const Control& control : bench->controls) ControlRow(workspace, control).draw();
}

void timeline(Workspace& workspace, Gui::Area& stage) {
  constexpr double kLeastSpan = 30;
  Gui& gui = workspace.gui;
  const float width = std::min(gui.px(460), stage.high.x - stage.low.x);
  const double time = workspace.session.scene({}).time;
  if (!workspace.is_scrubbing)
    workspace.timeline_span = kLeastSpan * std::exp2(std::ceil(std::log2(std::max(time / kLeastSpan, 1.0))));
  workspace.is_scrubbing = false;
  if (width < gui.px(200)) return;
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(gui.px(10), gui.px(3)));
  const Card card("timeline", {{(stage.low.x + stage.high.x) / 2, stage.high.y}, {0.5, 1}, width});
  ImGui::PopStyleVar();
  if (const auto moved = slider(gui, "time slider", time / workspace.timeline_span,
                                ImGui::GetContentRegionAvail().x - gui.px(76)))
    workspace.session.seek(std::round(*moved * workspace.timeline_span * 100) / 100);
  workspace.is_scrubbing = ImGui::IsItemActive();
  ImGui::SameLine();
  const WithFont font(gui.fonts().mono);
  ImGui::AlignTextToFramePadding();
  label(fmt::format("{:6.{}f} s", time, time < 1000 ? 2 : 0), theme::kDim);
  stage.high.y -= ImGui::GetWindowHeight() + gui.px(6);
}

}  // namespace hatviz::panels

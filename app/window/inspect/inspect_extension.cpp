// Seeing what the GPU does: overlays on the picture, the kernel pane beside it, and the lessons that use
// both.
#include <fmt/core.h>

#include <algorithm>

#include "app/core/capabilities/ladder.hpp"
#include "app/core/capabilities/user_code.hpp"
#include "app/window/inspect/lesson_guide.hpp"
#include "app/window/inspect/overlay_view.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

constexpr std::array<std::string_view, kOverlayNames.size()> kOverlayHelp{
    "Only the picture", "The main kernel's grid: which block, warp and thread computes each part",
    "Each block's work as heat, and when each SM or thread was busy",
    "The lanes of a warp that wait while others work",
    "The sectors and bank conflicts that each load and store costs"};

class InspectExtension final : public Extension {
 public:
  using Extension::Extension;

  bool is_active() const override { return true; }

  void begin_frame() override {
    view_.show(thread_.findings());
    focus_ = thread_.focus();
    pane_.follow(view_.findings(), focus_.get());
    if (guide_.follow()) show_panels = shows_pane() = true;
  }

  // A study waits for the finished picture, so that it takes nothing from that.
  void end_frame(double /*seconds*/) override {
    pane_.follow_edit();
    const std::optional<Wanted> now = wanted();
    if (now != studied_ && studied_) {
      studied_.reset();
      thread_.stop();
      gui.wake_in(0);
    }
    const Picture::Layer* newest = newest_picture();
    if (!now || studied_ || !engine.status().measured || newest == nullptr || newest->scene != host.scene())
      return;
    studied_ = now;
    StudySubject subject{&session.example(),
                         now->kernel,
                         host.scene(),
                         engine.device(),
                         engine.choice_for(session.example()).request,
                         {},
                         engine.edit()};
    subject.scene.params = host.view().params;  // with the code as it is in the editor
    subject.scene.live.reset();
    subject.request.work = work_for(session.example(), subject.scene.params);
    if (!inspection.card.empty()) subject.request.gpu = inspection.card;
    thread_.start(std::move(subject), engine.copy_state(), now->overlay, now->counts_lines);
  }

  void probe(std::map<std::string, Value>& facts) const override {
    const Findings* findings = view_.findings();
    facts.insert(
        {{"overlay", std::string(name_of(inspection.overlay))},
         {"overlay_method", findings != nullptr ? findings->method + findings->problem : ""},
         {"overlay_totals", findings != nullptr ? findings->totals : ""},
         {"focus", focus_ ? join(focus_->lines, "; ") : ""},
         {"focus_lights", focus_ ? fmt::format("{} {} {}", focus_->trace.read.size(),
                                               focus_->trace.tile.size(), focus_->trace.opened.size())
                                 : ""}});
    if (shows_pane()) pane_.probe(facts);
    guide_.probe(facts);
  }

  void describe(Treatment& treatment) const override {
    treatment.has_side_pane |= shows_pane();
    treatment.bottom_bar_height += OverlayView::legend_height(inspection.overlay) + guide_.height();
    if (capability<Ladder>() != nullptr) treatment.actions[Action::editor] = "";
    if (const auto wait = pane_.edit.wait()) treatment.waits.push_back(*wait);
    const Findings* findings = view_.findings();
    treatment.is_unfinished = studied_ && (findings == nullptr || !findings->is_final);
    if (studied_ && findings == nullptr && inspection.overlay != Overlay::none)
      treatment.waits.push_back({"overlay", "Studying the kernel's blocks",
                                 [&overlay = inspection.overlay] { overlay = Overlay::none; }});
  }

  void add_tools(std::vector<Tool>& tools) const override {
    tools.insert(std::ranges::find(tools, Action::copy_command, &Tool::action),
                 {Action::kernels, Icon::code, shows_pane() ? theme::kAccent : theme::kDim});
  }

  bool perform(Action action) override {
    if (action == Action::kernels || (action == Action::editor && capability<Ladder>() != nullptr)) {
      shows_pane() = !shows_pane() || !show_panels;
      show_panels = true;
    } else if (action == Action::overlay) {
      choose(static_cast<Overlay>((static_cast<size_t>(inspection.overlay) + 1) % kOverlayNames.size()));
    } else if (action == Action::pin) {
      // The pane would change the picture's size, and then the pixels could not be compared.
      std::exchange(shows_pane(), true) ? pane_.pin() : pane_.show_comparison();
    } else {
      return false;
    }
    return true;
  }

  void draw_on_picture() override {
    const bool is_hovered = ImGui::IsItemHovered() && !ImGui::IsItemActive();
    if (inspection.overlay != Overlay::none && studied_ && studied_ == wanted()) {
      view_.draw_layer();
      const ImVec2 at = ImGui::GetMousePos() - host.picture_area().low;
      const Point pixel{at.x, at.y};
      if (is_hovered && (!focus_ || focus_->pixel != pixel) && std::exchange(asked_, pixel) != pixel)
        thread_.point_at(pixel);
      if (!is_hovered || view_.findings() == nullptr) asked_.reset();
      if (is_hovered && focus_) OverlayView::draw_focus(gui, *focus_);
    }
    const Picture::Layer* newest = newest_picture();
    pane_.comparison.draw_on_picture(
        gui, newest != nullptr && newest->progress.complete ? &newest->texture : nullptr,
        engine.picture(kMainCanvas).count());
  }

  void draw_above_parameters() override {
    caption(gui, "Overlay");
    const auto chosen = static_cast<size_t>(inspection.overlay);
    const DropDown list(gui, "overlay", kOverlayNames.at(chosen), ImGui::GetContentRegionAvail().x,
                        "Shows on the picture what the GPU does", info_of(Action::overlay).keys_label);
    for (size_t i = 0; list && i < kOverlayNames.size(); ++i) {
      if (list_row(gui, fmt::format("overlay: {}", kOverlayNames.at(i)), {kOverlayNames.at(i), i == chosen}))
        choose(static_cast<Overlay>(i));
      gui.tooltip(kOverlayHelp.at(i));
    }
  }

  void draw_side_pane() override { shows_pane() = pane_.draw(); }

  void draw_bottom_bar() override {
    if (inspection.overlay != Overlay::none)
      view_.draw_legend(gui, inspection.overlay,
                        host.is_moving() ? "An overlay is of one picture. Space pauses this one."
                                         : "The overlay comes when the picture is finished.");
    guide_.draw();
  }

 private:
  /// All that a study follows from.
  struct Wanted {
    Scene scene;
    const KernelVariant* kernel;
    std::string device;
    std::shared_ptr<const KernelEdit> edit;
    Overlay overlay;
    bool counts_lines;

    bool operator==(const Wanted&) const = default;
  };

  /// The compute examples show it from the start.
  bool& shows_pane() { return shows_pane_.at(capability<Ladder>() != nullptr ? 1 : 0); }
  bool shows_pane() const { return shows_pane_.at(capability<Ladder>() != nullptr ? 1 : 0); }

  std::optional<Wanted> wanted() const {
    const KernelVariant& kernel = engine.kernel(session.example());
    const bool counts_lines = shows_pane() && show_panels && sampler_problem().empty();
    if (host.is_moving() || (inspection.overlay == Overlay::none && (!counts_lines || kernel.is_host_code())))
      return std::nullopt;
    Scene scene = host.scene();
    if (scene.live) scene.live = Live{.file_changes = scene.live->file_changes, .drafts = scene.live->drafts};
    return Wanted{std::move(scene),
                  &kernel,
                  fmt::format("{} {} {}", engine.device().backend, engine.device().index, inspection.card),
                  engine.edit(),
                  inspection.overlay,
                  counts_lines};
  }

  void choose(Overlay overlay) {
    inspection.overlay = overlay;
    if (overlay != Overlay::none && session.is_animating()) session.set_paused(true);
  }

  std::array<bool, 2> shows_pane_{false, true};
  mutable KernelPane pane_{*this};  ///< its wait can cancel
  LessonGuide guide_{*this, pane_};
  OverlayView view_;
  std::shared_ptr<const Focus> focus_;
  std::optional<Point> asked_;
  std::optional<Wanted> studied_;
  StudyThread thread_{wake};
};

}  // namespace

std::unique_ptr<Extension> make_inspect_extension(const WindowParts& parts) {
  return std::make_unique<InspectExtension>(parts);
}

}  // namespace hatviz

// Searches in the window: the buttons and keys that move the view by themselves.
#include "app/window/extension.hpp"
#include "app/window/searches/autopilot.hpp"

namespace hatviz {
namespace {

class SearchExtension final : public Extension {
 public:
  using Extension::Extension;

  bool is_active() const override { return capability<Searches>() != nullptr; }

  void end_frame(double seconds) override {
    constexpr double kPollMs = 40;
    if (!autopilot_.kind()) return;
    const double pace = autopilot_.kind() == SearchKind::dive ? dive_pace() : 1;
    autopilot_.fly(session, pace * std::min(seconds, 0.1));
    if (!autopilot_.kind()) session.end_gesture();
    if (!session.paused()) gui.wake_in(autopilot_.is_moving() && pace > 0 ? 0 : kPollMs);
  }

  void describe(Treatment& treatment) const override {
    treatment.actions[Action::find] = capability<Searches>()->button(SearchKind::landmark).key_help;
    treatment.actions[Action::dive] = capability<Searches>()->button(SearchKind::dive).key_help;
    treatment.continues_gesture = autopilot_.kind().has_value();
    treatment.finishes_pictures = autopilot_.kind() == SearchKind::dive;
    if (const std::string doing = autopilot_.doing(); !doing.empty())
      treatment.waits.push_back({"search", as_sentence(doing), [this] { host.perform(Action::dismiss); }});
  }

  bool perform(Action action) override {
    if (action == Action::dismiss) autopilot_.stop();
    if (action != Action::find && action != Action::dive) return false;
    start_or_stop(action == Action::find ? SearchKind::landmark : SearchKind::dive, session.pointer());
    return true;
  }

  void draw_above_parameters() override {
    const float width = half_width();
    ImGui::Spacing();
    for (const auto& [kind, action] :
         {std::pair(SearchKind::landmark, Action::find), std::pair(SearchKind::dive, Action::dive)}) {
      const Searches::Button text = capability<Searches>()->button(kind);
      if (kind == SearchKind::dive) ImGui::SameLine();
      if (button(gui, text.label, autopilot_.kind() == kind, width))
        start_or_stop(kind, {session.size().width / 2.0, session.size().height / 2.0});
      gui.tooltip(text.help, info_of(action).keys_label);
    }
  }

 private:
  /// From 1 down to 0, as the picture on show is enlarged towards blocks.
  double dive_pace() const {
    constexpr double kSharp = 2.5;
    constexpr double kBlocky = 4;
    const double coarseness = engine.picture(kMainCanvas).coarseness(session.example(), host.scene());
    return std::clamp((kBlocky - coarseness) / (kBlocky - kSharp), 0.0, 1.0);
  }

  void start_or_stop(SearchKind kind, Point where) {
    if (autopilot_.kind() == kind) return autopilot_.stop();
    session.end_gesture();
    session.set_paused(false);
    engine.release();
    autopilot_.start(kind, session, where);
  }

  Autopilot autopilot_{notices};
};

}  // namespace

std::unique_ptr<Extension> make_search_extension(const WindowParts& parts) {
  return std::make_unique<SearchExtension>(parts);
}

}  // namespace hatviz

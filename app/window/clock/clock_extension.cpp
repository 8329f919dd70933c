// A clock in the window: how fast time passes, the buttons that step and rewind it, and its slider.
#include <fmt/core.h>

#include <algorithm>

#include "app/core/capabilities/clock.hpp"
#include "app/window/extension.hpp"

namespace hatviz {
namespace {

class ClockExtension final : public Extension {
 public:
  using Extension::Extension;

  bool is_active() const override { return capability<Clock>() != nullptr; }
  void describe(Treatment& treatment) const override {
    treatment.can_repeat = false;
    treatment.actions.insert({{Action::step, ""}, {Action::rewind, ""}});
    if (is_real_time()) treatment.bottom_bar_height += 28;
  }

  double time_step(double seconds) const override {
    if (is_real_time()) return is_scrubbing_ ? 0 : seconds;
    const Picture::Layer* newest = newest_picture();
    const bool is_shown =
        newest != nullptr && newest->progress.complete && newest->scene.time == session.time();
    return is_shown ? capability<Clock>()->step_seconds() : 0;
  }

  void add_tools(std::vector<Tool>& tools) const override {
    const auto pause =
        tools.insert(std::ranges::find(tools, Action::pause, &Tool::action), {Action::rewind, Icon::rewind}) +
        1;
    tools.insert(pause + 1, {Action::step, Icon::step});
  }

  void draw_bottom_bar() override {
    constexpr double kLeastSpan = 30;
    if (!is_real_time()) return;
    const double time = session.time();
    if (!is_scrubbing_)
      span_seconds_ = kLeastSpan * std::exp2(std::ceil(std::log2(std::max(time / kLeastSpan, 1.0))));
    is_scrubbing_ = false;
    if (const auto moved =
            slider(gui, "time slider", time / span_seconds_, ImGui::GetContentRegionAvail().x - gui.px(76)))
      session.seek(std::round(*moved * span_seconds_ * 100) / 100);
    is_scrubbing_ = ImGui::IsItemActive();
    ImGui::SameLine();
    const WithFont font(gui.fonts().mono);
    ImGui::AlignTextToFramePadding();
    label(fmt::format("{:6.{}f} s", time, time < 1000 ? 2 : 0), theme::kDim);
    gui.tooltip("The time that the code is given");
  }

 private:
  bool is_real_time() const { return capability<Clock>()->pace() == Clock::Pace::real_time; }

  bool is_scrubbing_ = false;
  double span_seconds_ = 1;  ///< of the slider
};

}  // namespace

std::unique_ptr<Extension> make_clock_extension(const WindowParts& parts) {
  return std::make_unique<ClockExtension>(parts);
}

}  // namespace hatviz

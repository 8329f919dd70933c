// Photos in the window: stepping through them, and what was found in the one on show.
#include <algorithm>

#include "app/core/capabilities/photo_input.hpp"
#include "app/window/extension.hpp"
#include "app/window/panels/panels.hpp"

namespace hatviz {
namespace {

class PhotoExtension final : public Extension {
 public:
  using Extension::Extension;

  bool is_active() const override { return capability<PhotoInput>() != nullptr; }

  void describe(Treatment& treatment) const override {
    treatment.lists_figures = false;
    treatment.actions.insert({{Action::previous, ""}, {Action::next, ""}});
  }

  bool perform(Action action) override {
    if (action != Action::previous && action != Action::next) return false;
    const PhotoInput& photos = *capability<PhotoInput>();
    if (const size_t count = photo_count(); count > 1) {
      const size_t step = action == Action::next ? 1 : count - 1;
      session.assign(photos.showing((photos.shown_index(session.params()) + step) % count));
    }
    return true;
  }

  // Nothing moves in a photo, so these take the place of Pause.
  void add_tools(std::vector<Tool>& tools) const override {
    const ImU32 colour = photo_count() > 1 ? theme::kDim : theme::kFaint;
    tools.insert(
        tools.erase(std::ranges::find(tools, Action::pause, &Tool::action)),
        {{Action::previous, Icon::chevron_left, colour}, {Action::next, Icon::chevron_right, colour}});
  }

  void draw_below_parameters() override {
    if (section(gui, "Result")) panels::figures(gui, engine);
  }

 private:
  size_t photo_count() const {
    const std::optional<Measurement>& measurement = engine.measurement();
    return measurement ? capability<PhotoInput>()->photo_count(*measurement) : 0;
  }
};

}  // namespace

std::unique_ptr<Extension> make_photo_extension(const WindowParts& parts) {
  return std::make_unique<PhotoExtension>(parts);
}

}  // namespace hatviz

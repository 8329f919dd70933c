// A ladder in the window: the race between its kernels, the chosen one's source, and arrays that are dropped.
#include <algorithm>

#include "app/documents/open_document.hpp"
#include "app/window/extension.hpp"
#include "app/window/ladder/panels.hpp"

namespace hatviz {
namespace {

class LadderExtension final : public Extension {
 public:
  using Extension::Extension;

  bool is_active() const override { return capability<Ladder>() != nullptr; }

  void describe(Treatment& treatment) const override {
    treatment.has_side_pane = shows_source_;
    treatment.has_films = false;
    treatment.actions[Action::editor] = "";
  }

  bool perform(Action action) override {
    if (action != Action::editor) return false;
    shows_source_ = !shows_source_;
    show_panels |= shows_source_;
    return true;
  }

  bool open(const std::vector<fs::path>& paths) override {
    if (!holds_samples(paths.front())) return false;
    const Example& example = session.example();
    const Scene opened{example.assign(Params(example.parameters), capability<Ladder>()->open_arrays(paths))};
    example.validate(opened);
    session.open(example, opened.params, 0);
    return true;
  }

  void draw_below_parameters() override {
    const Picture::Layer* newest = newest_picture();
    if (section(gui, "Race") && newest != nullptr && newest->progress.race)
      panels::race(gui, engine, session.example(), *newest->progress.race);
  }

  void draw_side_pane() override {
    const KernelVariant& kernel = engine.kernel(session.example());
    const ImVec2 low = ImGui::GetCursorScreenPos();
    panels::kernel_source(gui, kernel, capability<Ladder>()->source_of(kernel),
                          {low, low + ImGui::GetContentRegionAvail()}, shows_source_);
  }

 private:
  bool shows_source_ = true;
};

}  // namespace

std::unique_ptr<Extension> make_ladder_extension(const WindowParts& parts) {
  return std::make_unique<LadderExtension>(parts);
}

}  // namespace hatviz

// A ladder in the window: the race between its kernels, and arrays that are dropped.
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

  bool open(const std::vector<fs::path>& paths) override {
    if (!holds_samples(paths.front())) return false;
    const Example& example = session.example();
    const Scene opened{example.assign(Params(example.parameters), capability<Ladder>()->open_arrays(paths))};
    example.validate(opened);
    session.open(example, opened.params, 0);
    return true;
  }

  // A picture that has just come is the present device's, since the engine drops any other's.
  void begin_frame() override {
    const Picture::Layer* newest = newest_picture();
    const uint64_t count = engine.picture(kMainCanvas).count();
    if (std::exchange(pictures_, count) != count && newest != nullptr && newest->progress.race &&
        engine.has_order() && !engine.edit())
      race_.note(*newest->example, newest->scene.params, engine.device(), newest->progress.race);
  }

  void draw_below_parameters() override {
    if (section(gui, "Race") && newest_picture() != nullptr) race_.draw(gui, engine);
  }

 private:
  panels::RacePanel race_;
  uint64_t pictures_ = 0;
};

}  // namespace

std::unique_ptr<Extension> make_ladder_extension(const WindowParts& parts) {
  return std::make_unique<LadderExtension>(parts);
}

}  // namespace hatviz

// Keyframes on a timeline.
#include "app/window/extension.hpp"

namespace hatviz {
namespace {

class TimelineExtension final : public Extension {
 public:
  using Extension::Extension;

  bool is_active() const override { return true; }
};

}  // namespace

std::unique_ptr<Extension> make_timeline_extension(const WindowParts& parts) {
  return std::make_unique<TimelineExtension>(parts);
}

}  // namespace hatviz

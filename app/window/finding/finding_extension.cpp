// The gallery, the command palette and the Open dialog.
#include "app/window/extension.hpp"
#include "app/window/finding/file_dialog.hpp"

namespace hatviz {
namespace {

class FindingExtension final : public Extension {
 public:
  using Extension::Extension;

  bool is_active() const override { return true; }

  void describe(Treatment& treatment) const override { treatment.has_dialog |= file_dialog_.is_open(); }
  bool perform(Action action) override {
    if (action == Action::dismiss) file_dialog_.hide();
    if (action == Action::open) file_dialog_.show();
    return action == Action::open;
  }
  void draw_dialogs() override {
    if (const auto path = file_dialog_.draw(gui)) host.open_files({*path});
  }

 private:
  FileDialog file_dialog_;
};

}  // namespace

std::unique_ptr<Extension> make_finding_extension(const WindowParts& parts) {
  return std::make_unique<FindingExtension>(parts);
}

}  // namespace hatviz

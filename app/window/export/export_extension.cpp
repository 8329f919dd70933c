// The Export dialog and its jobs.
#include "app/window/extension.hpp"

namespace hatviz {
namespace {

class ExportExtension final : public Extension {
 public:
  using Extension::Extension;

  bool is_active() const override { return true; }
};

}  // namespace

std::unique_ptr<Extension> make_export_extension(const WindowParts& parts) {
  return std::make_unique<ExportExtension>(parts);
}

}  // namespace hatviz

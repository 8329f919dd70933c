#include "app/window/editor/preferences.hpp"

#include <array>

namespace hatviz::editor {
namespace {

constexpr const char* kZoomName = "editor_zoom_percent";
constexpr std::array kZoomPercents{75, 85, 100, 115, 125, 150, 175, 200, 250, 300};

const char* wrapping_name(Access access) {
  return access == Access::editable ? "editor_wraps" : "viewer_wraps";
}

/// The settings file may hold any number.
ptrdiff_t zoom_index(const std::map<std::string, double>& remembered) {
  const auto found = remembered.find(kZoomName);
  const double percent = found != remembered.end() ? found->second : 100;
  return std::lower_bound(kZoomPercents.begin(), kZoomPercents.end() - 1, percent) - kZoomPercents.begin();
}

}  // namespace

int Preferences::zoom_percent() const {
  return kZoomPercents[static_cast<size_t>(zoom_index(remembered_))];
}

void Preferences::zoom_by(int steps) {
  const ptrdiff_t index =
      std::clamp<ptrdiff_t>(zoom_index(remembered_) + steps, 0, std::ssize(kZoomPercents) - 1);
  remembered_[kZoomName] = kZoomPercents[static_cast<size_t>(index)];
}

void Preferences::reset_zoom() {
  remembered_[kZoomName] = 100;
}

bool Preferences::wraps(Access access) const {
  const auto found = remembered_.find(wrapping_name(access));
  return found != remembered_.end() ? found->second != 0 : access == Access::editable;
}

void Preferences::toggle_wrapping(Access access) {
  const bool wrapped = wraps(access);
  remembered_[wrapping_name(access)] = wrapped ? 0 : 1;
}

}  // namespace hatviz::editor

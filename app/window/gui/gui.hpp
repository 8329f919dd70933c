// A Dear ImGui context, with what its widgets share from frame to frame.
#pragma once

#include <cmath>
#include <map>
#include <memory>
#include <string>

#include "app/window/gui/input.hpp"
#include "app/window/gui/panel_painter.hpp"
#include "app/window/gui/theme.hpp"
#include "support/stopwatch.hpp"

namespace hatviz {

inline ImVec2 operator+(ImVec2 a, ImVec2 b) {
  return {a.x + b.x, a.y + b.y};
}
inline ImVec2 operator-(ImVec2 a, ImVec2 b) {
  return {a.x - b.x, a.y - b.y};
}
inline ImVec2 operator*(ImVec2 a, float factor) {
  return {a.x * factor, a.y * factor};
}

/// Positions are framebuffer pixels throughout. Needs a current GL context.
class Gui {
 public:
  struct Area {
    ImVec2 low;
    ImVec2 high;

    float width() const { return high.x - low.x; }
    float height() const { return high.y - low.y; }
  };

  Gui();

  void begin_frame(Size framebuffer_size, float scale);
  /// Whether the frame looks any different from the one before.
  bool end_frame();
  void paint() const { painter_.paint(*ImGui::GetDrawData()); }

  float scale() const { return scale_; }
  /// A length that is given for a scale of 1.
  float px(float length) const { return std::round(length * scale_); }
  const theme::Fonts& fonts() const { return fonts_; }
  /// The editor's font is made anew at that size for the next frame, so that it stays sharp.
  void set_editor_zoom(float zoom);
  /// For a widget that reads `keystrokes`: the next frame has io.WantTextInput, as it would for ImGui's own
  /// field.
  void keep_keyboard() { keeps_keyboard_ = true; }

  /// Asks for another frame, with or without input.
  void wake_in(double ms) { wake_ms_ = std::min(wake_ms_, ms); }
  double wake_ms() const { return wake_ms_; }

  /// Explains the last item once the pointer has rested on it.
  void tooltip(std::string_view text, std::string_view detail = {});
  const std::string& shown_tooltip() const { return shown_tooltip_; }
  /// Records where the last item is, if it can be seen.
  void mark(std::string_view name);
  const std::map<std::string, Area>& marks() const { return marks_; }

  /// Open drop-downs close in this frame.
  void close_lists() { closes_lists_ = true; }
  bool closes_lists() const { return closes_lists_; }

  /// Sizes and switches, by name, which last between runs.
  std::map<std::string, double> remembered;
  double recall(const std::string& name, double usual) const {
    const auto found = remembered.find(name);
    return found != remembered.end() ? found->second : usual;
  }

  /// For the text field in use: its text at the start, and now.
  std::map<ImGuiID, std::pair<std::string, std::string>> drafts;
  /// Those of this frame, in order.
  std::vector<Keystroke> keystrokes;

 private:
  std::unique_ptr<ImGuiContext, void (*)(ImGuiContext*)> context_;
  PanelPainter painter_;
  theme::Fonts fonts_;
  float scale_ = 0;
  float editor_zoom_ = 1;
  bool are_fonts_stale_ = false;
  bool keeps_keyboard_ = false;
  double wake_ms_ = 0;
  bool closes_lists_ = false;
  Stopwatch since_frame_;
  std::string last_vertices_;
  std::map<std::string, Area> marks_;
  std::string hovered_;
  std::string was_hovered_;
  std::string used_;
  std::string shown_tooltip_;
  Stopwatch since_hover_;
};

/// Sets a font for a scope.
class WithFont {
 public:
  explicit WithFont(ImFont* font) { ImGui::PushFont(font); }
  WithFont(const WithFont&) = delete;
  WithFont& operator=(const WithFont&) = delete;
  ~WithFont() { ImGui::PopFont(); }
};

/// Keeps a scope's widgets apart from others of the same name.
class WithId {
 public:
  explicit WithId(std::string_view id) { ImGui::PushID(std::string(id).c_str()); }
  WithId(const WithId&) = delete;
  WithId& operator=(const WithId&) = delete;
  ~WithId() { ImGui::PopID(); }
};

}  // namespace hatviz

// The colours, spacing and fonts of the panels.
#pragma once

#include <imgui.h>

namespace hatviz::theme {

constexpr ImU32 kPanel = IM_COL32(17, 19, 28, 240);
constexpr ImU32 kPopup = IM_COL32(28, 31, 43, 255);
constexpr ImU32 kText = IM_COL32(232, 235, 242, 255);
constexpr ImU32 kDim = IM_COL32(152, 160, 179, 255);
constexpr ImU32 kFaint = IM_COL32(92, 99, 118, 255);
constexpr ImU32 kWell = IM_COL32(255, 255, 255, 14);
constexpr ImU32 kHover = IM_COL32(255, 255, 255, 28);
constexpr ImU32 kLine = IM_COL32(255, 255, 255, 24);
constexpr ImU32 kAccent = IM_COL32(250, 186, 76, 255);
constexpr ImU32 kAccentWash = IM_COL32(250, 186, 76, 44);
constexpr ImU32 kProblem = IM_COL32(255, 128, 118, 255);
constexpr ImU32 kKernel = kAccent;
constexpr ImU32 kTransfer = IM_COL32(226, 116, 196, 255);
constexpr ImU32 kPresent = IM_COL32(96, 190, 234, 255);

struct Fonts {
  ImFont* text = nullptr;
  ImFont* small = nullptr;
  ImFont* heading = nullptr;
  ImFont* title = nullptr;
  ImFont* mono = nullptr;
  ImFont* editor = nullptr;  ///< at the editor's zoom, with the symbols of the kernels' comments
};

/// Replaces ImGui's style and fonts with these at the given scale. Only between frames.
Fonts apply(float scale, float editor_zoom);

}  // namespace hatviz::theme

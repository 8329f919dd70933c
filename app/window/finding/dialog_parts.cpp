#include "app/window/finding/dialog_parts.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>

#include "app/window/gui/widgets.hpp"

namespace hatviz::finding {
namespace {

ImVec2 extent_of(std::string_view text) {
  return ImGui::CalcTextSize(text.data(), text.data() + text.size());
}

float key_cap_width(const Gui& gui, std::string_view keys) {
  return std::max(gui.px(20), std::round(extent_of(keys).x) + gui.px(12));
}

}  // namespace

bool is_enter(int key) {
  return key == GLFW_KEY_ENTER || key == GLFW_KEY_KP_ENTER;
}

float list_height(const Gui& gui, float most, float below) {
  constexpr float kPaddingAndMargins = 18 + 2 * 16;
  const float room =
      ImGui::GetIO().DisplaySize.y - ImGui::GetCursorPosY() - gui.px(below + kPaddingAndMargins);
  return std::clamp(room, gui.px(40), gui.px(most));
}

float draw_key_cap(const Gui& gui, ImVec2 end, std::string_view keys) {
  const WithFont font(gui.fonts().small);
  const float width = key_cap_width(gui, keys);
  const ImVec2 low = end - ImVec2(width, gui.px(10));
  ImGui::GetWindowDrawList()->AddRectFilled(low, end + ImVec2(0, gui.px(10)), theme::kLine, gui.px(4));
  draw_text(low + ImVec2(std::round((width - extent_of(keys).x) / 2), gui.px(3)), width, keys, theme::kText);
  return width;
}

void key_legend(const Gui& gui, std::initializer_list<std::pair<std::string_view, std::string_view>> keys) {
  const WithFont font(gui.fonts().small);
  ImGui::Dummy({ImGui::GetContentRegionAvail().x, gui.px(26)});
  ImVec2 at{ImGui::GetItemRectMin().x, ImGui::GetItemRectMax().y - gui.px(10)};
  for (const auto& [key, use] : keys) {
    at.x += key_cap_width(gui, key);
    const float width = std::round(extent_of(use).x);
    if (at.x + gui.px(6) + width > ImGui::GetItemRectMax().x) return;
    draw_key_cap(gui, at, key);
    draw_text(at + ImVec2(gui.px(6), -gui.px(7)), FLT_MAX, use, theme::kDim);
    at.x += width + gui.px(22);
  }
}

void draw_over_item(std::string_view text) {
  const ImVec2 room = ImGui::GetItemRectSize();
  const ImVec2 spare = room - extent_of(text);
  draw_text(
      ImGui::GetItemRectMin() + ImVec2(std::max(0.0F, std::round(spare.x / 2)), std::round(spare.y / 2)),
      room.x, text, theme::kDim);
}

}  // namespace hatviz::finding

#include "app/window/gui/theme.hpp"

#include <array>
#include <cmath>

#include "embedded/font_mono.hpp"
#include "embedded/font_strong.hpp"
#include "embedded/font_text.hpp"

namespace hatviz::theme {
namespace {

// Pairs of first and last. File names and bookmarks need more letters than the panels' own text.
constexpr std::array<ImWchar, 7> kBasic{0x20, 0xFF, 0x2013, 0x2026, 0x2212, 0x2212, 0};
constexpr std::array<ImWchar, 11> kEuropean{0x20,   0x17F,  0x384,  0x3CE,  0x400, 0x45F,
                                            0x2013, 0x2026, 0x2212, 0x2212, 0};
constexpr std::array<ImWchar, 21> kMathematical{0x20,   0x17F,  0x384,  0x3CE,  0x400,  0x45F,  0x1D40,
                                                0x1D40, 0x2013, 0x2026, 0x2070, 0x209C, 0x2190, 0x2195,
                                                0x2202, 0x2265, 0x2308, 0x230B, 0xFFFD, 0xFFFD, 0};

ImFont* add_font(std::string_view file, float pixels, const ImWchar* ranges, bool is_on_grid = false) {
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  config.OversampleH = pixels < 24 && !is_on_grid ? 2 : 1;  // for letters that start between pixels
  config.RasterizerMultiply = 1.15F;  // light text on a dark ground looks thin when blended in sRGB
  return ImGui::GetIO().Fonts->AddFontFromMemoryTTF(
      const_cast<char*>(file.data()), static_cast<int>(file.size()), std::round(pixels), &config, ranges);
}

ImGuiStyle make_style(float scale) {
  ImGuiStyle style;
  style.WindowPadding = {14, 12};
  style.FramePadding = {7, 4};
  style.ItemSpacing = {6, 4};
  style.WindowRounding = 10;
  style.PopupRounding = 7;
  style.ChildRounding = style.FrameRounding = style.ScrollbarRounding = 5;
  style.ScrollbarSize = 9;
  style.ScaleAllSizes(scale);
  style.WindowMinSize = {1, 1};
  const auto set = [&](ImU32 colour, std::initializer_list<ImGuiCol> uses) {
    for (const ImGuiCol use : uses) style.Colors[use] = ImGui::ColorConvertU32ToFloat4(colour);
  };
  set(kText, {ImGuiCol_Text});
  set(kFaint, {ImGuiCol_TextDisabled, ImGuiCol_ScrollbarGrab});
  set(kDim, {ImGuiCol_ScrollbarGrabHovered, ImGuiCol_ScrollbarGrabActive});
  set(kPanel, {ImGuiCol_WindowBg});
  set(kPopup, {ImGuiCol_PopupBg});
  set(kLine, {ImGuiCol_Border, ImGuiCol_Separator});
  set(kWell, {ImGuiCol_FrameBg, ImGuiCol_Button});
  set(kHover,
      {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered});
  set(kAccentWash, {ImGuiCol_Header, ImGuiCol_HeaderActive, ImGuiCol_ButtonActive});
  set(IM_COL32(250, 186, 76, 90), {ImGuiCol_TextSelectedBg});
  set(0, {ImGuiCol_ScrollbarBg});
  set(IM_COL32(4, 5, 9, 150), {ImGuiCol_ModalWindowDimBg});
  return style;
}

}  // namespace

Fonts apply(float scale, float editor_zoom) {
  ImGui::GetStyle() = make_style(scale);
  ImGui::GetIO().Fonts->Clear();
  return {.text = add_font(embedded::font_text(), 16 * scale, kEuropean.data()),
          .small = add_font(embedded::font_text(), 14 * scale, kBasic.data()),
          .heading = add_font(embedded::font_strong(), 16 * scale, kBasic.data()),
          .title = add_font(embedded::font_strong(), 22 * scale, kBasic.data()),
          .mono = add_font(embedded::font_mono(), 16 * scale, kBasic.data()),
          .editor = add_font(embedded::font_mono(), 16 * scale * editor_zoom, kMathematical.data(), true)};
}

}  // namespace hatviz::theme

// A kernel's source, wrapped to the card's width, with the kernel itself brighter than the rest of its file.
#include <fmt/core.h>

#include <algorithm>

#include "app/window/ladder/panels.hpp"
#include "support/text.hpp"

namespace hatviz::panels {
namespace {

/// A comment flows as one paragraph. A line of code that is too long goes on further in.
void source_line(std::string_view line, bool is_in_kernel) {
  const float letter = ImGui::CalcTextSize("m").x;
  const size_t indent = std::min<size_t>(line.size() - trim(line).size(), 10);
  const auto room = static_cast<size_t>(std::max(24.0F, ImGui::GetContentRegionAvail().x / letter));
  std::string rest(trim(line));
  const bool is_comment = rest.starts_with("//");
  for (size_t at = 0; (at = rest.find('\n', at)) != std::string::npos;)
    rest.replace(at, rest.find_first_not_of("\n /", at) - at, " ");
  std::string lead(indent, ' ');
  do {
    const size_t gap = rest.size() + lead.size() <= room ? rest.size() : rest.rfind(' ', room - lead.size());
    const size_t end = gap == 0 || gap == std::string::npos ? rest.size() : gap;
    label(lead + rest.substr(0, end), is_comment ? (is_in_kernel ? theme::kPresent : theme::kFaint)
                                                 : (is_in_kernel ? theme::kText : theme::kDim));
    rest.erase(0, end + 1);
    lead = std::string(indent, ' ') + (is_comment ? "// " : "    ");
  } while (!rest.empty());
}

/// The end of the line at `at`, or of the paragraph if it is a comment.
size_t end_of_passage(std::string_view text, size_t at) {
  const auto is_prose = [&](size_t start) {
    const std::string_view line = trim(text.substr(start, text.find('\n', start) - start));
    return line.starts_with("//") && line.size() > 3;
  };
  size_t end = text.find('\n', at);
  while (is_prose(at) && end + 1 < text.size() && is_prose(end + 1)) end = text.find('\n', end + 1);
  return end;
}

}  // namespace

void kernel_source(Gui& gui, const KernelVariant& kernel, const Ladder::Excerpt& excerpt,
                   const Gui::Area& area, bool& is_shown) {
  const float side = ImGui::GetFrameHeight();
  const float right = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - side;
  ImGui::AlignTextToFramePadding();
  label(kernel.name, theme::kAccent);
  ImGui::SameLine();
  label(kernel.code.file(), theme::kDim);
  ImGui::SameLine(right);
  if (icon_button(gui, "close source", Icon::close, {side, side})) is_shown = false;

  // Each kernel has a scroll position of its own, which starts at its comment.
  const WithId id(fmt::format("{} {}", kernel.code.file(), kernel.name));
  const WithFont font(gui.fonts().code);
  ImGui::BeginChild("text",
                    {0, area.high.y - ImGui::GetCursorScreenPos().y - ImGui::GetStyle().WindowPadding.y - 1});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(0, 0));
  const auto [text, start] = excerpt;
  const size_t end = text.find("\n}\n", start) + 1;
  int& frames_shown = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("frames"));
  for (size_t at = 0, next = 0; at < text.size(); at = next + 1) {
    next = end_of_passage(text, at);
    if (at == start && frames_shown < 3) {  // until the scroll bar has taken its room
      ++frames_shown;
      ImGui::SetScrollY(ImGui::GetCursorPosY());
    }
    source_line(text.substr(at, next - at), at >= start && at <= end);
  }
  ImGui::PopStyleVar();
  ImGui::EndChild();
  gui.mark("source: " + std::string(kernel.name));
}

}  // namespace hatviz::panels

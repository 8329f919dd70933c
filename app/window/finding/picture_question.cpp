#include "app/window/finding/picture_question.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/core/capabilities/photo_input.hpp"
#include "app/core/capabilities/picture_slots.hpp"
#include "app/documents/open_document.hpp"
#include "app/window/file_opener.hpp"
#include "app/window/finding/dialog_parts.hpp"
#include "support/media/read_picture.hpp"

namespace hatviz::finding {

bool PictureQuestion::ask_about(const std::vector<fs::path>& paths) {
  const fs::path& path = paths.front();
  const auto* taker = parts_.session.example().capability<PictureSlots>();
  if (taker == nullptr || paths.size() > 1 || !is_picture(read_start(path, 32))) return false;
  const Example& other = *open_document(path, nullptr).example;
  const bool is_photo = other.capability<PhotoInput>() != nullptr;
  // A picture that holds a view is opened for that view, unless the code is on show.
  if (!is_photo && !parts_.host.treatment().has_side_pane) return false;
  picture_ = path;
  other_use_ = is_photo ? "Look for faces in it" : "Open the view that it holds";
  slots_.clear();
  for (const std::string_view name : taker->picture_slots())
    slots_.push_back(parts_.session.params().find(name));
  is_open_ = true;
  return true;
}

void PictureQuestion::draw(Thumbnails& thumbnails, int key) {
  Gui& gui = parts_.gui;
  Session& session = parts_.session;
  const Dialog dialog(gui, "Use this picture", gui.px(480), is_open_);
  if (!dialog || !is_open_) return;
  ImGui::Dummy({gui.px(144), gui.px(81)});
  thumbnails.draw(gui, {.file = picture_}, {ImGui::GetItemRectMin(), ImGui::GetItemRectMax()}, gui.px(7));
  ImGui::SameLine(0, gui.px(16));
  ImGui::BeginGroup();
  paragraph(picture_.filename().string());
  paragraph("The shader can read it from a channel. Your edits are kept, whichever you choose.", theme::kDim);
  ImGui::EndGroup();
  ImGui::Dummy({0, gui.px(8)});

  const auto is_free = [&](const Parameter* slot) { return session.params().is_initial(*slot); };
  const auto first_free = std::ranges::find_if(slots_, is_free);
  const Parameter* advised = first_free != slots_.end() ? *first_free : nullptr;
  const Parameter* chosen = is_enter(key) ? advised : nullptr;
  const float whole_width = ImGui::GetContentRegionAvail().x;
  const float gap = ImGui::GetStyle().ItemSpacing.x;
  for (const Parameter* slot : slots_) {
    if (slot != slots_.front()) ImGui::SameLine();
    const WithId id("slot");
    if (button(gui, slot->label, slot == advised,
               std::floor((whole_width + gap) / static_cast<float>(slots_.size()) - gap)))
      chosen = slot;
    if (!is_free(slot)) gui.tooltip(fmt::format("In place of {}", to_text(session.params()[slot->name])));
  }
  ImGui::Spacing();
  const bool goes_elsewhere = button(gui, other_use_, false, whole_width);

  if (chosen == nullptr && !goes_elsewhere) return;
  hide();
  ImGui::CloseCurrentPopup();
  if (goes_elsewhere) return parts_.notices.attempt([this] { parts_.opener.open({picture_}); });
  session.assign({{chosen->name, picture_.string()}});
  parts_.notices.say(fmt::format("{} is now {}", chosen->label, picture_.filename().string()));
}

}  // namespace hatviz::finding

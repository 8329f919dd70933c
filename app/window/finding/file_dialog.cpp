#include "app/window/finding/file_dialog.hpp"

#include <algorithm>

#include "app/window/gui/widgets.hpp"
#include "support/text.hpp"

namespace hatviz {

void FileDialog::show() {
  std::error_code error;
  enter(folder_.empty() ? fs::current_path(error) : folder_);
  is_open_ = true;
}

void FileDialog::enter(const fs::path& folder) {
  constexpr size_t kMostItems = 20'000;
  folder_ = (folder / "").lexically_normal();
  items_.clear();
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error), end; entry != end && items_.size() < kMostItems;
       entry.increment(error)) {
    std::error_code ignored;
    const bool is_file = !entry->is_directory(ignored);
    const std::string name = entry->path().filename().string();
    if (!name.starts_with('.')) items_.push_back({is_file, name});
  }
  std::sort(items_.begin(), items_.end(), [](const Item& a, const Item& b) {
    return std::pair(a.is_file, to_lower(a.name)) < std::pair(b.is_file, to_lower(b.name));
  });
  remark_ = error ? "This folder cannot be read: " + error.message() + "."
            : items_.size() == kMostItems
                ? "This folder is too large to list whole. Type the file's path above."
                : "Pictures that hatviz saved, bookmarks, JSON reports and files of bodies all open.";
  if (folder_.has_relative_path()) items_.insert(items_.begin(), {false, ".."});
}

std::optional<fs::path> FileDialog::draw_items(Gui& gui) {
  std::optional<fs::path> chosen;
  const WithId id(folder_.string());  // each folder has its own scroll position
  ImGui::BeginChild("items",
                    {0, std::clamp(ImGui::GetIO().DisplaySize.y - gui.px(180), gui.px(50), gui.px(330))});
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(items_.size()));
  while (clipper.Step()) {
    for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
      const Item& item = items_[static_cast<size_t>(i)];
      if (list_row(gui, "file: " + item.name,
                   {.text = item.name, .icon = item.is_file ? Icon::file : Icon::folder})) {
        chosen = folder_ / item.name;
      }
    }
  }
  ImGui::EndChild();
  return chosen;
}

std::optional<fs::path> FileDialog::draw(Gui& gui) {
  const Dialog dialog(gui, "Open", gui.px(540), is_open_);
  if (!dialog) return std::nullopt;
  if (ImGui::IsWindowAppearing() || std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
  const auto typed = text_field(gui, "path", folder_.string(), ImGui::GetContentRegionAvail().x);
  ImGui::Spacing();
  std::optional<fs::path> chosen = draw_items(gui);
  if (typed && typed->by_enter) {
    chosen = typed->text.starts_with("~/") ? fs::path(environment("HOME") + typed->text.substr(1))
                                           : folder_ / typed->text;
  }
  {
    const WithFont font(gui.fonts().small);
    paragraph(remark_, theme::kDim);
  }
  std::error_code error;
  if (chosen && fs::is_directory(*chosen, error)) {
    enter(*chosen);
    wants_focus_ = typed && typed->by_enter;
    return std::nullopt;
  }
  if (chosen && !fs::exists(*chosen, error)) {
    remark_ = "There is no " + chosen->string();
    wants_focus_ = true;
    return std::nullopt;
  }
  if (chosen) hide();
  return chosen;
}

}  // namespace hatviz

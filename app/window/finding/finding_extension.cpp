// The gallery, the command palette and the Open dialog.
#include <GLFW/glfw3.h>

#include "app/documents/open_document.hpp"
#include "app/window/bookmark_list.hpp"
#include "app/window/extension.hpp"
#include "app/window/file_opener.hpp"
#include "app/window/finding/file_dialog.hpp"
#include "app/window/finding/gallery_dialog.hpp"
#include "app/window/finding/palette_dialog.hpp"
#include "app/window/finding/picture_question.hpp"
#include "app/window/finding/visit_log.hpp"
#include "app/window/panels/panels.hpp"

namespace hatviz {
namespace finding {
namespace {

class FindingExtension final : public Extension {
 public:
  using Extension::Extension;

  bool is_active() const override { return true; }

  void describe(Treatment& treatment) const override { treatment.has_dialog |= !dialog_name().empty(); }

  void begin_frame() override {
    key_ = 0;
    thumbnails_.begin_frame();
    if (!files_.take_news()) return;
    thumbnails_.retry();
    refresh();
  }

  void take_key(const InputEvent& event, bool /*is_free*/) override {
    // With Shift, an arrow selects text. A key that is held must not remove or leave one thing after another.
    const bool repeats = event.code >= GLFW_KEY_RIGHT && event.code <= GLFW_KEY_PAGE_DOWN;
    const bool is_down = event.action == GLFW_PRESS || (event.action == GLFW_REPEAT && repeats);
    if (is_down && (event.modifiers & GLFW_MOD_SHIFT) == 0 && !dialog_name().empty()) key_ = event.code;
  }

  bool perform(Action action) override {
    if (action == Action::dismiss) hide_dialogs();
    if (action != Action::gallery && action != Action::palette && action != Action::open) return false;
    hide_dialogs();
    if (action == Action::open) {
      file_dialog_.show();
      return true;
    }
    bookmarks.reload();  // another window may have added some
    files_.reload();
    action == Action::gallery ? gallery_.show(sections()) : palette_.show(all_commands(*this, sections()));
    shows_hint_ &= action != Action::gallery;
    return true;
  }

  bool open(const std::vector<fs::path>& paths) override {
    hide_dialogs();  // a file may be dropped on one
    return picture_question_.ask_about(paths);
  }

  // The opener reports a view when it is shown, which may be after a question. Anything else is a part of
  // one.
  void note_opened(const fs::path& path) override {
    if (const auto view = opener.take_opened()) return visits_.note_opened(*view, false);
    if (opener.question().empty() && !picture_question_.is_open()) visits_.note_opened(path, true);
  }

  /// A first start points to the gallery, until the user has found something to do.
  void draw_banners(Gui::Area& stage) override {
    shows_hint_ &= !session.can_undo();
    const auto marked = gui.marks().find(std::string(info_of(Action::gallery).name));
    const Treatment treatment = host.treatment();
    if (!shows_hint_ || marked == gui.marks().end() || treatment.has_dialog || treatment.has_sheet ||
        host.picture_area().width() < gui.px(420))
      return;
    ImGui::GetForegroundDrawList()->AddRect(marked->second.low, marked->second.high, theme::kAccent,
                                            gui.px(5), 0, gui.px(2));
    const std::string text = "There is more to see. G opens the gallery of examples and places.";
    panels::message(gui, "gallery hint", stage, text, std::nullopt, [this] {
      if (button(gui, "Open the gallery", true)) perform(Action::gallery);
      ImGui::SameLine();
      if (button(gui, "Not now")) shows_hint_ = false;
    });
  }

  void draw_dialogs() override {
    if (const auto waiting = std::exchange(after_switch_, nullptr)) waiting();
    const int key = std::exchange(key_, 0);
    picture_question_.draw(thumbnails_, key);
    if (const auto path = file_dialog_.draw(gui, thumbnails_, key)) host.open_files({*path});
    if (const auto act = gallery_.draw(gui, thumbnails_, key)) {
      act();
      refresh();
    }
    if (const auto command = palette_.draw(gui, thumbnails_, key)) run(*command);
  }

  void end_frame(double /*seconds*/) override {
    if (const auto view = opener.take_opened()) visits_.note_opened(*view, holds_samples(*view));
    visits_.follow();
  }

  void probe(std::map<std::string, Value>& facts) const override {
    const GalleryItem* card = gallery_.is_open() ? gallery_.selected() : nullptr;
    const PaletteCommand* command = palette_.is_open() ? palette_.selected() : nullptr;
    facts["finding"] = std::string(dialog_name());
    facts["finding_selected"] = card != nullptr ? card->face.title : command != nullptr ? command->title : "";
    facts["thumbnails_shown"] = int64_t{thumbnails_.shown()};
    facts["thumbnail_stand_ins"] = int64_t{thumbnails_.stand_ins()};
    facts["thumbnails_held"] = static_cast<int64_t>(thumbnails_.held());
  }

 private:
  /// Empty if none is open.
  std::string_view dialog_name() const {
    if (gallery_.is_open()) return "gallery";
    if (palette_.is_open()) return "palette";
    if (file_dialog_.is_open()) return "open";
    return picture_question_.is_open() ? "picture" : "";
  }

  void hide_dialogs() {
    gallery_.hide();
    palette_.hide();
    file_dialog_.hide();
    picture_question_.hide();
  }

  std::vector<GallerySection> sections() {
    return gallery_sections(
        {*this, files_, visits_.shown_file(), [this](const RecentFile& file) { reopen(file); }});
  }

  void refresh() {
    if (gallery_.is_open()) gallery_.update(sections());
    if (palette_.is_open()) palette_.update(all_commands(*this, sections()));
  }

  /// It is judged again, as any file is: it may have changed since.
  void reopen(const RecentFile& file) {
    if (!file.is_part) return notices.attempt([&] { opener.open({file.path}); });
    session.select(*file.example);
    host.open_files({file.path});
  }

  void run(const PaletteCommand& command) {
    if (command.example == nullptr || command.example == &session.example()) return command.run();
    session.select(*command.example);
    after_switch_ = command.run;
  }

  OwnFiles files_{config, writer, wake};
  VisitLog visits_{*this, files_};
  Thumbnails thumbnails_{files_.thumbnails(), wake};
  GalleryDialog gallery_;
  PaletteDialog palette_{session};
  FileDialog file_dialog_{wake};
  PictureQuestion picture_question_{*this};
  bool shows_hint_ = is_first_start;
  int key_ = 0;
  std::function<void()> after_switch_;  ///< waits a frame, until the panels have the new example
};

}  // namespace
}  // namespace finding

std::unique_ptr<Extension> make_finding_extension(const WindowParts& parts) {
  return std::make_unique<finding::FindingExtension>(parts);
}

}  // namespace hatviz

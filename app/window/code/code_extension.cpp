// The user's code in the window: its editor, gallery and controls, its keys, and what is wrong with it.
#include <fmt/core.h>

#include <algorithm>

#include "app/core/capabilities/user_code.hpp"
#include "app/window/code/panels.hpp"
#include "app/window/extension.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/screenshots.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

class CodeExtension final : public Extension {
 public:
  using Extension::Extension;

  bool is_active() const override { return capability<UserCode>() != nullptr; }

  void begin_frame() override {
    wake_ms_ = editor_.follow(engine.code_state(session.example(), session.params()));
  }

  void end_frame(double /*seconds*/) override {
    gui.wake_in(wake_ms_);
    if (editor_.take_change())
      recovery.keep_edits(to_text(SavedView{&session.example(), session.params()}), editor_.drafts());
    const std::string problem = state() != nullptr && state()->problem ? state()->problem->describe() : "";
    if (std::exchange(last_problem_, problem) != problem && !problem.empty()) warn(problem);
  }

  void take_key(const InputEvent& event, bool is_free) override {
    editor_.take_key(event, is_free && state() != nullptr && state()->reads_keys);
  }

  void draw_banners(Gui::Area& stage) override {
    notices.attempt([&] { offer_edits(stage); });
    if (state() != nullptr && state()->problem) show_problem(*state()->problem, stage);
  }

  void describe(Treatment& treatment) const override {
    treatment.lists_places = false;  // they are in the gallery
    treatment.actions.insert({{Action::editor, ""}, {Action::save_code, ""}});
    if (state() == nullptr) return;
    treatment.has_side_pane = editor_.shows_editor;
    treatment.waits_for_news = !state()->has_picture;
    if (state()->is_compiling || !state()->has_picture)
      treatment.status = state()->problem && !state()->is_compiling ? "stopped" : "compiling…";
    if (!state()->reads_keys) return;
    treatment.takes_plain_keys = true;
    treatment.key_note =
        "This shader reads the keyboard. It gets every key but Esc, the function keys and those with Ctrl.";
  }

  void complete(Scene& scene) const override {
    scene.live = editor_.live;
    scene.live->is_playing = !session.paused();
  }

  double time_step(double seconds) const override {
    return state() != nullptr && state()->has_picture ? seconds : 0;
  }

  bool offers(const Parameter& parameter, std::string_view choice) const override {
    return state() == nullptr || code().offers(*state(), parameter, choice);
  }

  bool perform(Action action) override {
    if (action == Action::editor) {
      editor_.shows_editor = !editor_.shows_editor;
      show_panels |= editor_.shows_editor;
      return true;
    }
    if (action != Action::save_code || !is_editing()) return false;
    notices.attempt([this] { save(); });
    return true;
  }

  void draw_on_picture() override {
    if (ImGui::IsItemActivated() && ImGui::IsMouseDown(ImGuiMouseButton_Left)) ++editor_.live.clicks;
    const bool reads_out = ImGui::IsItemHovered() && code().reads_out(session.params());
    const ImVec2 pointer = ImGui::GetMousePos();
    editor_.live.hover = reads_out ? std::optional(Point{pointer.x + 0.5, pointer.y + 0.5}) : std::nullopt;
    const auto& measurement = engine.measurement();
    if (!reads_out || !measurement || measurement->readout.empty()) return;
    const WithFont font(gui.fonts().mono);
    ImGui::BeginTooltip();
    label(measurement->readout);
    ImGui::EndTooltip();
  }

  void draw_above_parameters() override {
    caption(gui, "Shader");
    const float width = ImGui::GetContentRegionAvail().x - gui.px(52);
    ImGui::Dummy({width - ImGui::GetStyle().ItemSpacing.x, ImGui::GetFrameHeight()});
    draw_text(ImGui::GetItemRectMin() + ImGui::GetStyle().FramePadding, width - gui.px(16),
              session.example().navigator->name_view(session.params()), theme::kText);
    gui.tooltip(code().subject(session.params()));
    ImGui::SameLine();
    if (button(gui, "Edit", editor_.shows_editor, gui.px(52))) perform(Action::editor);
    gallery_.draw(gui, session);
    if (state() != nullptr) panels::controls(gui, session, notices, state()->controls);
  }

  void draw_side_pane() override {
    const ImVec2 low = ImGui::GetCursorScreenPos();
    if (panels::editor_card(gui, editor_, engine.device().backend, {low, low + ImGui::GetContentRegionAvail()}))
      perform(Action::save_code);
  }

 private:
  const UserCode& code() const { return *capability<UserCode>(); }
  const CodeState* state() const { return editor_.state(); }
  bool is_editing() const { return editor_.shows_editor && state() != nullptr; }

  void save() {
    const std::vector<SourceText>& texts = state()->texts;
    if (!texts.empty() && texts[0].path.empty()) {
      const fs::path copy = editor_.save_copy(output_folder());
      session.assign(code().opening_copy(session.params(), copy));
      return notices.say("Saved and opened " + copy.string());
    }
    // A file that has changed elsewhere is overwritten only while it is the one on show.
    for (const SourceText& source : texts) {
      if (editor_.is_edited(source) && (!editor_.is_overtaken(source) || source.name == editor_.tab))
        editor_.save(source);
    }
  }

  void show_in_editor(const std::string& file) {
    show_panels = editor_.shows_editor = true;
    editor_.shows_generated = false;
    editor_.tab = file;
  }

  /// Offers the unsaved edits that a crash has left.
  void offer_edits(Gui::Area& stage) {
    if (recovery.offered() == nullptr || recovery.offered()->drafts.empty()) return;
    std::vector<std::string> names;
    for (const auto& [name, draft] : recovery.offered()->drafts) names.push_back(fs::path(name).filename());
    const std::string text = fmt::format("An earlier run ended with unsaved edits of {}.", join(names, ", "));
    const auto restores = panels::ask(gui, "edits", stage, text, "Restore the edits", "Set them aside", true);
    if (!restores) return;
    if (!*restores) return recovery.set_edits_aside();
    const UnsavedWork work = *recovery.offered();
    recovery.adopt_edits();
    editor_.restore(work.drafts);
    show_in_editor(work.drafts.begin()->first);
    const SavedView view = parse_view(work.view);
    session.open(*view.example, view.params, 0);
  }

  void show_problem(const CodeState::Problem& problem, Gui::Area& stage) {
    const auto offer_line = [&] {
      if (!button(gui, "Show the line")) return;
      show_in_editor(problem.file);
      editor_.line_to_show = problem.line;
    };
    const bool is_listed = std::ranges::count(state()->texts, problem.file, &SourceText::name) > 0;
    const CodeState::Problem brief{fs::path(problem.file).filename().string(), problem.line, problem.message};
    panels::message(gui, "problem", stage, brief.describe(), theme::kProblem,
                    is_listed ? std::function<void()>(offer_line) : nullptr);
  }

  CodeEditor editor_{wake};
  panels::Gallery gallery_;
  double wake_ms_ = INFINITY;
  std::string last_problem_;
};

}  // namespace

std::unique_ptr<Extension> make_code_extension(const WindowParts& parts) {
  return std::make_unique<CodeExtension>(parts);
}

}  // namespace hatviz

#include "app/window/inspect/live_edit.hpp"

#include <fmt/core.h>

#include "app/window/background_writer.hpp"
#include "app/window/inspect/comparison.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

constexpr double kTypingPauseMs = 500;
constexpr double kOriginalPatienceMs = 600'000;

}  // namespace

const std::string& LiveEdit::text_of(std::string_view file) const {
  static const std::string none;
  const auto found = texts_.find(file);
  return found != texts_.end() ? found->second : none;
}

fs::path LiveEdit::draft_path(std::string_view file) const {
  return config / "kernel-edits" / file;
}

void LiveEdit::resume(const KernelSource& source) {
  if (config.empty() || texts_.contains(source.file)) return;
  const std::string draft = read_start(draft_path(source.file), 1 << 20);
  if (draft.empty() || draft == source.text) return;
  texts_.emplace(source.file, draft);
  notices.say("This is your edit from an earlier run. Revert gives the original");
}

void LiveEdit::change(const KernelSource& source, const std::string& text) {
  const std::string& kept = texts_[std::string(source.file)] = text == source.text ? "" : text;
  if (config.empty()) return;
  writer.add([path = draft_path(source.file), kept] {
    std::error_code error;
    if (kept.empty()) return void(fs::remove(path, error));
    make_folder(path.parent_path());
    write_file(path, kept);
  });
}

// Time starts again, since the trial would have to replay a simulation.
RenderJob LiveEdit::job() const {
  RenderJob job{.example = &session.example(),
                .params = params_,
                .resolution = session.size(),
                .device = engine.choice_for(session.example())};
  job.device.kernel = engine.kernel(session.example()).name;
  if (engine.device().emulated && !inspection.card.empty()) job.device.request.gpu = inspection.card;
  job.device.request.counts = engine.device().emulated;
  job.device.edit = original_ ? edit_ : nullptr;
  return job;
}

void LiveEdit::follow(const KernelSource* source) {
  const DeviceInfo& device = engine.device();
  if (source == nullptr || text_of(source->file).empty() || !device.traits.has_compiler) {
    if (edit_) gui.wake_in(0);
    if (std::exchange(edit_, nullptr) && engine.edit()) engine.switch_edit(nullptr);
    trial_.reset();
    edited_.reset();
    return;
  }
  const std::string setup =
      fmt::format("{} {} {} {} {} {}", session.example().name, device.backend, device.index,
                  engine.kernel(session.example()).name, inspection.card, to_text(session.size()));
  const bool is_new_text = !edit_ || edit_->text != text_of(source->file);
  const bool is_new_view = params_ != host.scene().params;
  params_ = host.scene().params;
  if (is_new_text)
    edit_ = std::make_shared<const KernelEdit>(KernelEdit{std::string(source->file), text_of(source->file)});
  const bool is_new_trial = std::exchange(setup_, setup) != setup || is_new_view;
  if (is_new_trial) original_.reset();
  if (is_new_text || is_new_trial) {
    trial_.reset();
    edited_.reset();
    since_change_.restart();
  }
  if (std::optional<TrialResult> result = trial_ ? trial_->take_result() : std::nullopt) {
    trial_.reset();
    (original_ ? edited_ : original_) = std::move(result);
    if (edited_ && edited_->has_run && engine.edit() != edit_) engine.switch_edit(edit_);
    gui.wake_in(0);
  }
  if (edited_ || trial_) return;
  if (since_change_.elapsed_ms() < kTypingPauseMs)
    return gui.wake_in(kTypingPauseMs - since_change_.elapsed_ms());
  gui.wake_in(0);
  trial_.emplace(job(), original_ ? 8000 + 5 * original_->wall_ms : kOriginalPatienceMs, wake);
}

const std::vector<editor::LineError>& LiveEdit::errors() const {
  static const std::vector<editor::LineError> none;
  return edited_ ? edited_->errors : none;
}

std::optional<Wait> LiveEdit::wait() {
  if (!trial_) return std::nullopt;
  const auto cancel = [this] {
    trial_.reset();
    edited_ = {.verdict = "its trial was cancelled. Another change tries it again"};
  };
  return Wait{"trial", original_ ? "Compiling and checking your edit" : "Timing the original kernel", cancel};
}

std::string_view LiveEdit::state() const {
  if (!edit_) return "";
  return !edited_ ? "trying" : !edited_->has_run ? "failed" : edited_->is_right ? "right" : "wrong";
}

float LiveEdit::results_height() const {
  return !edit_ ? 0 : gui.px(18) * (engine.device().emulated ? 7 : 3);
}

void LiveEdit::draw_results() const {
  if (!edit_) return;
  const WithFont font(gui.fonts().small);
  const bool is_right = edited_ && edited_->is_right;
  const std::string verdict = !edited_           ? "Trying it…"
                              : edited_->has_run ? (is_right ? "Still right: " : "Wrong: ") + edited_->verdict
                                                 : "Not run: " + edited_->verdict;
  ImGui::Dummy({ImGui::GetContentRegionAvail().x, ImGui::GetTextLineHeight()});
  draw_text(ImGui::GetItemRectMin(), ImGui::GetItemRectSize().x, verdict,
            !edited_   ? theme::kDim
            : is_right ? IM_COL32(118, 214, 130, 255)
                       : theme::kProblem);
  gui.tooltip(verdict);
  const auto figures = [](const std::optional<TrialResult>& result) {
    return result && result->has_run ? KernelFigures{result->ms, result->counters} : KernelFigures();
  };
  draw_figure_table(gui, {"Original", "Edited"}, {figures(original_), figures(edited_)},
                    engine.device().emulated);
}

}  // namespace hatviz

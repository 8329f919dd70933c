// What the pane shows, and how that follows the engine. kernel_tabs.cpp draws it.
#include "app/window/inspect/kernel_pane.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"

namespace hatviz {
namespace {

size_t offset_of_line(std::string_view text, int line) {
  size_t at = 0;
  for (; line > 1 && at < text.size(); --line) at = std::min(text.find('\n', at), text.size() - 1) + 1;
  return at;
}

int line_at(std::string_view text, size_t offset) {
  return 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'));
}

}  // namespace

// --kernel-source has put an edit into the engine already.
KernelPane::KernelPane(const WindowParts& parts) : WindowParts(parts), edit(parts) {
  const KernelVariant& kernel = engine.kernel(session.example());
  if (!engine.edit() || !engine.edit()->defines(kernel.code.function)) return;
  edit.adopt(source_of(kernel.code), engine.edit()->text);
}

void KernelPane::follow(const Findings* findings, const Focus* focus) {
  findings_ = findings;
  focus_ = focus;
  if (std::exchange(example_, &session.example()) != &session.example()) comparison.unpin();
  const std::string setup = fmt::format("{} {} {}", session.example().name, engine.device().backend,
                                        engine.kernel(session.example()).name);
  if (std::exchange(setup_, setup) != setup) {
    activity_ = {};
    picked_.clear();
    pictures_ = engine.timings().count();
  }
  if (pictures_ != engine.timings().count()) {
    pictures_ = engine.timings().count();
    if (std::exchange(was_complete_, engine.status().complete)) activity_ = {};
    activity_.add(engine.timings().last());
  }
  choose_launch();
}

// The user's choice; or else the kernel that is edited, the one that is counted, or the one that takes
// longest.
void KernelPane::choose_launch() {
  const KernelVariant& kernel = engine.kernel(session.example());
  const auto longest = std::ranges::max_element(activity_.launches, {}, &LaunchSummary::total_ms);
  const auto has_run = [&](std::string_view name) {
    return std::ranges::count(activity_.launches, name, &LaunchSummary::name) > 0;
  };
  std::string wanted = picked_;
  if (wanted.empty() && findings_ != nullptr) wanted = findings_->kernel;
  const bool stays = std::exchange(opened_for_, setup_) == setup_ && (findings_ == nullptr || is_editing_);
  if (wanted.empty() && stays &&
      (inspection.overlay != Overlay::none || is_editing_ || activity_.launches.empty()))
    return;
  if (wanted.empty())
    wanted = longest == activity_.launches.end() || has_run(kernel.code.function) || kernel.is_host_code()
                 ? std::string(kernel.code.function)
                 : longest->name;
  if (wanted != launch_ || (!editor_ && findings_ != nullptr && !findings_->source.empty())) open(wanted);
}

void KernelPane::open(const std::string& launch) {
  const KernelVariant& kernel = engine.kernel(session.example());
  launch_ = launch;
  source_ = launch.empty()                   ? std::nullopt
            : launch == kernel.code.function ? source_of(kernel.code)
                                             : find_kernel_source(launch);
  is_editing_ = source_ && !edit.text_of(source_->file).empty();
  editor_.reset();
  if (source_) {
    editor_.emplace(remembered, is_editing_ ? edit.text_of(source_->file) : source_->text,
                    editor::Language::cuda,
                    is_editing_ ? editor::Access::editable : editor::Access::read_only);
    editor_->go_to_line(source_->first_line, editor::Reveal::top);
  } else if (findings_ != nullptr && !findings_->source.empty()) {
    editor_.emplace(remembered, findings_->source, editor::Language::cuda, editor::Access::read_only);
    const auto busiest = std::ranges::max_element(
        findings_->profile.lines, {}, [](const auto& line) { return line.second.warp_instructions; });
    if (busiest != findings_->profile.lines.end()) editor_->go_to_line(busiest->first.line);
  }
}

bool KernelPane::is_counted() const {
  return findings_ != nullptr && findings_->kernel == launch_ && (!is_editing_ || edit.state() != "failed");
}

bool KernelPane::is_own_file(const SourceLine& where) const {
  return !source_ || where.file.ends_with(source_->file) ||
         (engine.edit() && where.file == engine.edit()->name);
}

void KernelPane::start_editing() {
  if (is_editing_ || !source_) return;
  edit.resume(*source_);
  const int line = editor_->caret_line();
  editor_.emplace(remembered, source_->text, editor::Language::cuda, editor::Access::editable);
  if (!edit.text_of(source_->file).empty()) editor_->set_text(edit.text_of(source_->file));
  editor_->go_to_line(line);
  is_editing_ = true;
}

void KernelPane::set_text(const std::string& text) {
  start_editing();
  const int line = editor_->caret_line();
  editor_->set_text(text);
  editor_->go_to_line(line);
  edit.change(*source_, text);
}

void KernelPane::revert() {
  if (is_editing_) set_text(std::string(source_->text));
}

void KernelPane::show_line(std::string_view text) {
  tab_ = Tab::source;
  if (!source_) return;
  const size_t at = editor_->text().rfind(text, offset_of_line(editor_->text(), source_->last_line));
  if (at != std::string::npos) editor_->go_to_line(line_at(editor_->text(), at));
}

void KernelPane::try_edit(std::string_view find, std::string_view replacement) {
  take_back();
  start_editing();
  std::string text = source_ ? editor_->text() : "";
  const size_t name = text.find("void " + launch_ + "(");
  const size_t at = text.rfind(find, text.find("\n}\n", name));
  if (at == std::string::npos)
    return notices.complain("the lesson's lines are not in this kernel. Revert it, or go Back and Next");
  tab_ = Tab::source;
  tried_ = {*source_, text, ""};
  tried_->after = text.replace(at, find.size(), replacement);
  set_text(text);
  editor_->go_to_line(line_at(text, at));
}

void KernelPane::take_back() {
  const std::optional<TriedEdit> tried = std::exchange(tried_, std::nullopt);
  if (!tried || edit.text_of(tried->source.file) != tried->after) return;
  if (source_ && source_->file == tried->source.file) return set_text(tried->before);
  edit.change(tried->source, tried->before);
}

KernelResult KernelPane::result() const {
  KernelResult now{fmt::format("{} {}{}", engine.device().backend, engine.kernel(session.example()).name,
                               engine.edit() ? ", edited" : ""),
                   {},
                   "",
                   engine.device().emulated};
  if (engine.measurement() && !engine.is_measurement_stale())
    now.figures.ms = engine.measurement()->compute_ms;
  const Picture::Layer* newest = engine.picture(kMainCanvas).newest();
  if (const auto race =
          newest != nullptr ? newest->progress.race : nullptr) {  // it has the best of several runs
    const auto own = std::ranges::find(*race, &engine.kernel(session.example()), &KernelTiming::kernel);
    if (own != race->end() && own->ms > 0) now.figures.ms = own->ms;
  }
  if (findings_ != nullptr && !findings_->kernel.empty() &&
      !engine.kernel(session.example()).is_host_code()) {
    Counters& counters = now.figures.counters.emplace(findings_->profile.total);
    for (const CounterField& field : kCounterFields)
      counters.*field.member =
          static_cast<uint64_t>(findings_->scale * static_cast<double>(counters.*field.member));
  }
  if (!editor_) return now;
  // Only the kernel itself, since its file may hold the other one too.
  const std::string& text = editor_->text();
  const size_t start = source_ ? offset_of_line(text, source_->first_line) : 0;
  now.source = text.substr(start, source_ ? text.find("\n}\n", start) + 3 - start : text.size());
  return now;
}

void KernelPane::pin() {
  const Picture::Layer* newest = engine.picture(kMainCanvas).newest();
  if (newest == nullptr || !engine.status().complete)
    return notices.say("A picture can be pinned once it is finished");
  comparison.pin(result(), newest->texture);
  tab_ = Tab::compare;
}

void KernelPane::probe(std::map<std::string, Value>& facts) const {
  if (editor_) editor_->probe(facts);
  const std::vector<editor::LineError>& errors = edit.errors();
  facts.insert(
      {{"shown_launch", launch_},
       {"edit", std::string(edit.state())},
       {"edit_error", errors.empty() ? "" : fmt::format("{}: {}", errors[0].line, errors[0].message)},
       {"ptx", ptx_text_},
       {"comparison", comparison.pixel_summary()}});
}

}  // namespace hatviz

#include "app/window/inspect/edit_trial.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "app/core/json.hpp"
#include "app/jobs/command_line.hpp"
#include "support/child_process.hpp"
#include "support/scratch_folder.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

/// The lines that messages name in that file.
/// NVRTC writes "file(12): ", OpenCL "file:12:5: ", and the emulator "file:12: ".
std::vector<editor::LineError> errors_in(std::string_view messages, std::string_view file) {
  std::vector<editor::LineError> errors;
  for (const std::string_view line : lines_of(messages)) {
    const size_t name = line.find(file);
    if (name == std::string_view::npos || name + file.size() >= line.size()) continue;
    const std::string_view rest = line.substr(name + file.size() + 1);
    const std::optional<int64_t> number = parse_integer(rest.substr(0, rest.find_first_of("):")));
    const size_t start = rest.find(": ");
    if (!(number >= 1 && number <= INT32_MAX) || start == std::string_view::npos) continue;
    std::string message(
        rest.substr(0, rest.find(". CUDA cannot be used")).substr(start + 2));  // it was the trial's
    for (size_t at = 0; (at = message.find(std::string(file) + ":")) != std::string::npos;)
      message.replace(at, file.size() + 1, "line ");
    errors.push_back({static_cast<int>(*number), std::move(message)});
  }
  return errors;
}

TrialResult result_in(const Json& report) {
  TrialResult result{.has_run = true,
                     .ms = report.at("device_ms").at("min"),
                     .is_right = report.at("check").at("passed"),
                     .verdict = report.at("check").at("detail")};
  for (const Json& launch : report.at("launches")) {
    if (!launch.contains("counters")) continue;
    Counters counters;
    for (const CounterField& field : kCounterFields)
      counters.*field.member = launch["counters"].value(std::string(field.name), uint64_t{0});
    (result.counters ? *result.counters : result.counters.emplace()).add(counters);
  }
  return result;
}

TrialResult run_trial(RenderJob job, double patience_ms, const std::stop_token& stop) {
  const ScratchFolder folder;
  const std::string source = folder / "edit.cu";
  if (job.device.edit) {
    write_file(source, job.device.edit->text);
    job.device.edit = std::make_shared<const KernelEdit>(KernelEdit{source, ""});
  }
  job.outputs = {.picture = "/dev/null", .json = folder / "report.json"};
  // Interrupted, the emulator says at which line it was.
  std::vector<std::string> command{"timeout",    "-s",
                                   "INT",        "-k",
                                   "2",          fmt::format("{:.1f}", patience_ms / 1e3),
                                   "nice",       fmt::format("/proc/{}/exe", getpid()),
                                   "--progress", "--check"};
  std::ranges::copy(arguments_for(job), std::back_inserter(command));
  command.emplace_back(job.device.request.counts ? "--iterations=1" : "--iterations=3");
  if (job.device.request.counts) command.emplace_back("--counters");
  const Stopwatch watch;
  ChildProcess child(command, ChildProcess::Pipe::from_it);
  {
    const std::stop_callback on_stop(stop, [&] { child.hang_up(); });
    for (std::array<std::byte, 256> ignored{}; child.read(ignored);) {
    }
  }
  if (stop.stop_requested()) return {};
  child.finish();
  const Json report = Json::parse(read_start(job.outputs.json, 16 << 20), nullptr, false);
  TrialResult result = report.is_object() ? result_in(report) : TrialResult();
  result.wall_ms = watch.elapsed_ms();
  if (result.has_run) return result;
  const std::string messages = child.errors(64 << 10);
  const std::vector<std::string> lines = split(messages, '\n');
  result.errors = errors_in(messages, source);
  const auto is_error = [](const std::string& line) { return line.find("error") != std::string::npos; };
  const auto cause = std::ranges::find_if(lines, is_error);
  result.verdict = result.wall_ms >= patience_ms
                       ? fmt::format("it had not ended after {}, and was stopped", format_ms(patience_ms))
                   : !result.errors.empty()
                       ? fmt::format("line {}: {}", result.errors[0].line, result.errors[0].message)
                   : cause != lines.end() ? *cause
                   : lines.empty()        ? "it crashed. The emu back end can say where"
                                          : lines.back().substr(lines.back().starts_with("hatviz: ") ? 8 : 0);
  return result;
}

}  // namespace

EditTrial::EditTrial(RenderJob job, double patience_ms, std::function<void()> wake) {
  std::promise<TrialResult> promise;
  result_ = promise.get_future();
  thread_ = std::jthread([job = std::move(job), patience_ms, wake = std::move(wake),
                          promise = std::move(promise)](const std::stop_token& stop) mutable {
    try {
      promise.set_value(run_trial(std::move(job), patience_ms, stop));
    } catch (const std::exception& error) {
      promise.set_value({.verdict = error.what()});
    }
    wake();
  });
}

std::optional<TrialResult> EditTrial::take_result() {
  if (!result_.valid() || result_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    return std::nullopt;
  return result_.get();
}

}  // namespace hatviz

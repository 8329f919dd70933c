// hatviz [EXAMPLE] [FILE]: the command without a word. It hands a job to the window, or runs it headless.
#include <fmt/core.h>

#include "app/cli/run_request.hpp"
#include "app/cli/shared_options.hpp"
#include "app/cli/trace.hpp"
#include "app/core/capabilities/searches.hpp"
#include "app/headless/headless.hpp"
#include "app/headless/progress_bar.hpp"
#include "app/jobs/output_name.hpp"
#include "app/jobs/plan.hpp"
#include "app/jobs/run_files.hpp"
#include "app/window/capture.hpp"
#include "app/window/platform/desktop_window.hpp"
#include "app/window/window.hpp"
#include "support/error.hpp"

namespace hatviz {
namespace {

/// A window that was asked for files or a check renders its last view once more, on the route that it showed.
int report_on_closing(const RenderJob& closing) {
  require_separate(files_of(closing));  // the window may have opened other files
  if (!closing.asks_for_results()) return kExitDone;
  RenderJob job = closing;
  plan_job(job);
  return run_headless(job, {true, capture_window});
}

void number_by_shard(std::string& name, const Shard& shard) {
  std::error_code error;
  if (shard.count > 1 && !numbers_frames(name) && fs::is_regular_file(name, error))
    warn(fmt::format("this shard replaces '{}'. With %d in that name, each shard has a file of its own",
                     name));
  name = output_name(name, shard.index);
}

void go_to_landmark(RenderJob& job) {
  const Searches& searches = *job.example->capability<Searches>();
  const Scene scene = job.scene();
  ProgressBar bar(500);
  const Point centre{scene.size.width / 2.0, scene.size.height / 2.0};
  const Goal goal = searches.seek(SearchKind::landmark, scene, centre, [&](const std::string& doing) {
    bar.show(0, doing);
    return true;
  });
  bar.clear();
  if (!goal.params) throw InputError(goal.message);
  fmt::print(job.console(), "{}\n", goal.message);
  job.params = searches.with_flags(*goal.params, job.inputs.flags);
}

class RunCommand final : public JobCommand {
 public:
  Syntax syntax() override {
    Syntax syntax = JobCommand::syntax();
    syntax.options.push_back(trace_option(request.outputs.trace));
    return syntax;
  }

  int run() override {
    RenderJob job = job_for(request);
    return run_traced(job.outputs.trace, [&] { return run_job(job); });
  }

 private:
  int run_job(RenderJob& job) const {
    if (request.reports_progress) ProgressBar::report_to_program(job.console());
    if (job.shard) {
      number_by_shard(job.outputs.json, *job.shard);
      number_by_shard(job.outputs.csv, *job.shard);
    }
    if (request.finds_landmark) {
      require_outputs_writable(job);  // before a search that may take minutes
      go_to_landmark(job);
    }
    if (job.front_end == FrontEnd::window) {
      const Desktop desktop;
      if (desktop.problem().empty()) {
        require_outputs_writable(job);
        return run_window(window_request(job), report_on_closing);
      }
      warn("there is no display, so rendering headless: " + desktop.problem());
      job.front_end = FrontEnd::headless;
    }
    require_outputs_writable(job);
    return run_headless(job, {.capture_window = capture_window});
  }

  WindowRequest window_request(const RenderJob& job) const {
    return {.job = job,
            .example_is_named = !request.operands.examples.empty(),
            .view_is_given = !job.inputs.file.empty() || !job.inputs.flags.empty() || request.finds_landmark,
            .max_fps = request.max_fps};
  }
};

}  // namespace

std::unique_ptr<Command> run_command() {
  return std::make_unique<RunCommand>();
}

}  // namespace hatviz

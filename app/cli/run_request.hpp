// What the command line asks of an example, before any file is opened.
#pragma once

#include "app/cli/command.hpp"
#include "app/jobs/render_job.hpp"

namespace hatviz {

/// What is not given comes from the input file, or else from RenderJob's defaults.
struct RunRequest {
  Operands operands{};
  bool headless = false;
  bool wants_window = false;
  bool finds_landmark = false;
  bool trusts_source = false;
  bool resumes = false;
  bool reports_progress = false;
  std::optional<bool> loops{};
  std::optional<std::string> size{};  ///< the picture's, unless the example has a parameter of that name
  std::optional<Size> resolution{};
  std::optional<int> bit_depth{};
  std::optional<int> frames{};
  std::optional<double> seconds{};
  std::optional<double> fps{};
  std::optional<double> max_fps{};
  std::optional<double> time{};
  std::optional<Shard> shard{};
  fs::path destination{};
  fs::path kernel_source{};
  DeviceChoice device{};
  JobOutputs outputs{};
  JobTiming timing{};
};

/// Those that describe a job. They write into the request.
std::vector<Option> options_of(RunRequest& request);

/// A job of the example, with the state that the files hold. Its flags are the values that open a compute
/// example's arrays, and are not assigned yet. Throws InputError.
RenderJob open_operands(const Operands& operands);
/// Opens the files, applies the options, and plans the job. Throws InputError.
RenderJob job_for(const RunRequest& request);

/// A command that is about one job.
class JobCommand : public Command {
 public:
  Syntax syntax() override {
    return {.options = options_of(request),
            .examples = Syntax::Examples::one,
            .takes_files = true,
            .takes_parameters = true};
  }
  void accept(const Operands& operands) override { request.operands = operands; }

  RunRequest request;
};

}  // namespace hatviz

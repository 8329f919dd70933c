#include "app/jobs/render_job.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/core/capabilities/ladder.hpp"
#include "app/core/capabilities/photo_input.hpp"
#include "app/documents/trust.hpp"
#include "support/media/photos.hpp"
#include "support/media/picture_formats.hpp"
#include "support/media/video.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

bool always_takes_levels(const std::string& picture) {
  const std::string name = to_lower(picture);
  return std::ranges::any_of(picture_formats(), [&](const PictureFormat& format) {
    return format.has_levels && std::ranges::any_of(format.extensions, [&](const std::string& end) {
             return name.ends_with(end);
           });
  });
}

bool is_one_still(const std::vector<fs::path>& inputs) {
  std::error_code error;
  return inputs.empty() ||
         (inputs.size() == 1 && fs::is_regular_file(inputs[0], error) && !is_video(inputs[0]));
}

}  // namespace

JobKind RenderJob::kind() const {
  if (example->capability<Ladder>() != nullptr) return JobKind::ladder;
  const auto* photos = example->capability<PhotoInput>();
  if (photos == nullptr || front_end != FrontEnd::headless || outputs.shows_panels || !keyframes.empty())
    return JobKind::frames;
  return (frames > 1 || seconds || loops) && is_one_still(photos->inputs(params)) ? JobKind::frames
                                                                                  : JobKind::batch;
}

Scene RenderJob::scene() const {
  return {.params = params,
          .size = resolution.value_or(inputs.resolution.value_or(kDefaultResolution)),
          .time = time,
          .fps = fps,
          .wants_levels = outputs.bit_depth > 8 || always_takes_levels(outputs.picture),
          .trust = trust_in(inputs.reach, inputs.trusts_source)};
}

int RenderJob::runs() const {
  const auto* ladder = example->capability<Ladder>();
  return timing.iterations.value_or(ladder != nullptr ? ladder->default_runs() : 1);
}

bool RenderJob::runs_all_kernels() const {
  return to_lower(device.kernel) == "all";
}

bool RenderJob::asks_for_results() const {
  return !outputs.picture.empty() || !outputs.json.empty() || !outputs.dump.empty() ||
         !outputs.save.empty() || !outputs.csv.empty() || timing.check;
}

bool RenderJob::writes_video() const {
  return has_video_extension(outputs.picture);
}

std::string RenderJob::picture_pattern(int frame_count) const {
  const bool needs_picture =
      front_end == FrontEnd::headless || (front_end == FrontEnd::terminal && outputs.shows_panels);
  if (!outputs.picture.empty() || !needs_picture) return outputs.picture;
  return fmt::format("{}{}.png", example->name, frame_count > 1 ? "-%04d" : "");
}

std::FILE* RenderJob::console() const {
  return outputs.json == "-" || outputs.csv == "-" ? stderr : stdout;
}

void print_settings(const RenderJob& job, std::string_view size, std::string_view kernel) {
  if (!job.device.request.tracing.dispatch) return;
  fmt::print(job.console(),
             "[INFO] Input Size     : {}\n"
             "[INFO] Check Result:  : {}\n"
             "[INFO] Num Iterations : {}\n"
             "[INFO] NDRangeConfiguration: {}\n\n",
             size, job.timing.check, job.runs(), kernel);
}

}  // namespace hatviz

#include "app/headless/overlays.hpp"

#include <fmt/core.h>

#include "app/core/counter_report.hpp"
#include "app/inspect/study_summary.hpp"

namespace hatviz {

OverlayPicture study_for_overlay(const RenderJob& job, const KernelVariant& kernel, Runner& runner,
                                 Report& report) {
  constexpr uint64_t kSampledInstructions = 40'000'000;
  const Overlay overlay = job.outputs.overlay;
  const DeviceInfo& device = report.device;
  DeviceRequest request = job.device.request;
  request.backend = device.backend;
  request.index = device.index;
  const std::atomic<bool> never{false};
  const auto study_of = [&](Overlay wanted) {
    const StudySubject subject{job.example,    &kernel,
                               report.scene,   device,
                               request,        runner.remembers() ? runner.export_state() : std::any(),
                               job.device.edit};
    std::unique_ptr<Study> study = run_study(subject, wanted, never);
    if (wanted != Overlay::blocks)
      study->sample(wanted == Overlay::cost && device.emulated ? UINT64_MAX : kSampledInstructions);
    return study;
  };
  const std::unique_ptr<Study> study = study_of(overlay);
  if (!job.outputs.dump.empty())
    write_file(job.outputs.dump / "block_cost.npy",
               encode_npy(block_cost_array(overlay == Overlay::cost ? *study : *study_of(Overlay::cost))));

  const std::string method = describe_method(*study, overlay);
  const std::string totals = describe_totals(*study, overlay);
  report.overlay_summary = fmt::format("  {} overlay. {}\n{}", name_of(overlay), method,
                                       totals.empty() ? "" : "  " + totals + "\n");
  report.overlay = {{"name", name_of(overlay)},
                    {"kernel", study->kernel().name},
                    {"method", method},
                    {"blocks", study->blocks().size()},
                    {"sampled", study->sampled()}};
  if (study->sampled() > 0) report.overlay.update(to_json(study->profile()));
  return {*study, overlay};
}

}  // namespace hatviz

#include "app/headless/renderer.hpp"

#include <fmt/core.h>

#include "app/io/npy.hpp"
#include "app/io/saved_view.hpp"
#include "support/machine.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "support/timeline.hpp"

namespace hatviz {

HeadlessRenderer::HeadlessRenderer(const Options& options, const HeadlessSetting& setting)
    : options_(options) {
  const auto display = setting.has_gl_context ? find_display_devices() : std::vector<DisplayDevice>();
  OpenedDevice opened = open_device(options.device, display);
  device_ = std::move(opened.device);
  const DeviceInfo& info = device_->info();
  const KernelVariant& kernel = options.example->choose_kernel(options.kernel, info);
  const bool wants_interop = options.present == PresentChoice::interop && info.shares_gl_buffers;
  if ((wants_interop || options.ui) && !setting.has_gl_context) {
    context_.emplace(info.backend == "cuda" ? std::optional(info.index) : std::nullopt);
  }
  presenter_.emplace(device_, options.present, setting.has_gl_context || context_.has_value());
  example_ = options.example->create(*device_, kernel);
  report = {.example = options.example,
            .scene = options.scene(),
            .device = info,
            .passed_over = std::move(opened.passed_over),
            .kernel = std::string(kernel.name),
            .route = presenter_->route(),
            .route_reason = presenter_->reason()};
}

void HeadlessRenderer::render(const Scene& scene) {
  report.scene = scene;
  if (report.run_ms.empty()) {
    print_settings(options_, to_text(scene.size), report.kernel);
    note(options_.input_warning);
    note(options_.example->caveat(scene));
  }
  example_->configure(scene, false);
  const int runs = options_.runs();
  if (runs > 1 && report.run_ms.empty()) run_once();
  for (int run = 0; run < runs; ++run) {
    report.run_ms.push_back(run_once());
    if (options_.verbose)
      fmt::print(options_.console(), "run {}: {:.3f} ms\n", report.run_ms.size(), report.run_ms.back());
  }
  report.route = presenter_->route();
  report.route_reason = presenter_->reason();
}

double HeadlessRenderer::run_once() {
  presenter_->map(buffer_, report.scene.size);
  note(presenter_->take_warning().value_or(""));
  example_->restart();
  device_->finish();
  device_->take_activity();
  const timeline::Span frame(timeline::Track::frames, "frame");
  const Stopwatch watch;
  example_->advance({});
  buffer_->fill([&](const Target& target) { example_->resolve(target); });
  buffer_->unmap();
  const double ms = watch.elapsed_ms();
  report.last_run = device_->take_activity();
  for (const std::string& warning : report.last_run.warnings) note(warning);
  return ms;
}

void HeadlessRenderer::draw() {
  presenter_->map(buffer_, report.scene.size);
  note(presenter_->take_warning().value_or(""));
  buffer_->fill([&](const Target& target) { example_->resolve(target); });
  buffer_->unmap();
  report.route = presenter_->route();
  report.route_reason = presenter_->reason();
}

Image HeadlessRenderer::picture() const {
  Image image(report.scene.size);
  buffer_->read(std::as_writable_bytes(std::span(image.pixels)));
  return image;
}

void HeadlessRenderer::note(const std::string& warning) {
  if (warning.empty()) return;
  warn(warning);
  report.warnings.push_back(warning);
}

void HeadlessRenderer::measure() {
  report.measurement = example_->measure();
  for (const std::string& remark : split(report.measurement.remark, '\n')) note(remark);
  if (options_.check && (!report.check || report.check->passed))
    report.check = example_->check(picture().pixels);
}

void HeadlessRenderer::write_state() {
  for (const NamedArray& array : options_.dump.empty() ? std::vector<NamedArray>() : example_->dump())
    write_file(options_.dump / (array.name + ".npy"), encode_npy(array));
  if (options_.save.empty()) return;
  write_file(options_.save, example_->save(options_.save));
  report.outputs.push_back(options_.save);
}

void HeadlessRenderer::write_picture(const fs::path& name, const Image& image, const Scene* scene) const {
  const int threads = options_.device.threads > 0 ? options_.device.threads : usable_threads();
  write_file(name, encode_image(image, name,
                                scene != nullptr ? to_text(SavedView{options_.example, scene->params,
                                                                     scene->size, scene->time})
                                                 : "",
                                threads));
}

}  // namespace hatviz

#include "app/headless/headless.hpp"

#include <fmt/core.h>

#include "app/cli/report.hpp"
#include "app/headless/output_name.hpp"
#include "app/io/npy.hpp"
#include "app/io/saved_view.hpp"
#include "interop/gl/egl_context.hpp"
#include "support/error.hpp"
#include "support/machine.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

int frame_count(const Options& options) {
  return options.headless ? options.frames.value_or(1) : 1;
}

/// Empty for a window that was not asked for a picture.
std::string output_pattern(const Options& options) {
  if (!options.output.empty() || !options.headless) return options.output;
  return fmt::format("{}{}.png", options.example->name, frame_count(options) > 1 ? "-%04d" : "");
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code error;
  return !a.empty() && !b.empty() && !fs::is_other(a, error) &&
         fs::weakly_canonical(fs::absolute(a, error), error) ==
             fs::weakly_canonical(fs::absolute(b, error), error);
}

class HeadlessRun {
 public:
  HeadlessRun(const Options& options, const HeadlessSetting& setting) : options_(options), setting_(setting) {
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
    report_ = {.example = options.example,
               .scene = options.scene(),
               .device = info,
               .passed_over = std::move(opened.passed_over),
               .kernel = std::string(kernel.name)};
  }

  int run() {
    print_settings(options_, report_.scene.size, report_.kernel);
    note(options_.example->caveat(report_.scene));
    for (int frame = 0; frame < frame_count(options_); ++frame) {
      report_.scene.time = options_.time + frame / options_.fps;
      example_->configure(report_.scene, false);
      time_runs(frame);
      write_picture(frame);
    }
    report_.route = presenter_->route();
    report_.route_reason = presenter_->reason();
    report_.measurement = example_->measure();
    for (const std::string& remark : split(report_.measurement.remark, '\n')) note(remark);
    if (options_.check) report_.check = example_->check(read_picture().pixels);
    if (!options_.dump.empty()) write_arrays();
    if (!options_.save.empty()) {
      write_file(options_.save, example_->save(options_.save));
      report_.outputs.push_back(options_.save);
    }
    return deliver(options_, report_);
  }

 private:
  void note(const std::string& warning) {
    if (warning.empty()) return;
    warn(warning);
    report_.warnings.push_back(warning);
  }

  double run_once() {
    presenter_->map(buffer_, report_.scene.size);
    note(presenter_->take_warning().value_or(""));
    example_->restart();
    device_->finish();
    device_->take_activity();
    const Stopwatch watch;
    example_->advance({});
    buffer_->fill([&](const Target& target) { example_->resolve(target); });
    buffer_->unmap();
    const double ms = watch.elapsed_ms();
    report_.last_run = device_->take_activity();
    for (const std::string& warning : report_.last_run.warnings) note(warning);
    return ms;
  }

  void time_runs(int frame) {
    const int runs = options_.iterations.value_or(1);
    if (runs > 1 && frame == 0) run_once();
    for (int run = 0; run < runs; ++run) {
      report_.run_ms.push_back(run_once());
      if (options_.verbose) {
        fmt::print(options_.console(), "run {}: {:.3f} ms\n", report_.run_ms.size(), report_.run_ms.back());
      }
    }
  }

  Image read_picture() const {
    Image image(report_.scene.size);
    buffer_->read(std::as_writable_bytes(std::span(image.pixels)));
    return image;
  }

  void write_picture(int frame) {
    const std::string name = output_name(output_pattern(options_), frame);
    if (name.empty()) return;
    const Scene& scene = report_.scene;
    const Image image = options_.ui ? setting_.capture_window(options_, scene) : read_picture();
    const int threads = options_.device.threads > 0 ? options_.device.threads : usable_threads();
    write_file(name, encode_image(image, name,
                                  to_text(SavedView{options_.example, scene.params, scene.size, scene.time}),
                                  threads));
    report_.outputs.push_back(name);
  }

  void write_arrays() {
    for (const NamedArray& array : example_->dump())
      write_file(options_.dump / (array.name + ".npy"), encode_npy(array));
  }

  const Options& options_;
  const HeadlessSetting& setting_;
  // In this order, so that each is destroyed before what it uses.
  std::shared_ptr<Device> device_;
  std::optional<gl::EglContext> context_;
  std::optional<Presenter> presenter_;
  std::unique_ptr<PixelBuffer> buffer_;
  std::unique_ptr<Example> example_;
  Report report_;
};

}  // namespace

void require_outputs_writable(const Options& options) {
  const std::string pattern = output_pattern(options);
  if (frame_count(options) > 1 && !numbers_frames(pattern)) {
    throw InputError(
        fmt::format("--frames {} needs %d or %04d in the name of --output", frame_count(options)));
  }
  if (!options.dump.empty()) {
    make_folder(options.dump);  // first: the other outputs may be in it
    require_writable(options.dump / "array.npy");
  }
  require_json_writable(options);
  if (!options.save.empty()) {
    if (options.example->require_saveable == nullptr)
      throw InputError(fmt::format("{} has nothing to --save", options.example->name));
    options.example->require_saveable(options.save);
    require_writable(options.save);
    if (same_file(options.save, options.json)) throw InputError("--save and --json name the same file");
  }
  // A report may replace the report that it was opened from, and a picture the picture. Nothing replaces
  // data.
  for (const Parameter& parameter : options.example->parameters) {
    if (parameter.kind != Parameter::Kind::text) continue;
    const auto& input = options.params.get<std::string>(parameter.name);
    if (!fs::path(input).is_absolute() && parameter.name != "file") continue;
    if (same_file(options.json, input)) throw InputError("--json would replace the input");
    if (same_file(output_name(pattern, 0), input))
      throw InputError(
          fmt::format("the picture would replace its input, '{}'. Give another --output", input));
  }
  if (pattern.empty()) return;
  for (const int frame : std::set{0, frame_count(options) - 1}) {
    const fs::path name = output_name(pattern, frame);
    require_writable(name);
    require_image_extension(name);
    if (same_file(name, options.json)) throw InputError("--output and --json name the same file");
    if (options.output.empty() && same_file(name, options.input)) {
      throw InputError(
          fmt::format("the picture would replace its input, '{}'. Give --output", name.string()));
    }
  }
}

int run_headless(const Options& options, const HeadlessSetting& setting) {
  return HeadlessRun(options, setting).run();
}

}  // namespace hatviz

#include "app/headless/headless.hpp"

#include <fmt/core.h>

#include "app/examples/photos.hpp"
#include "app/headless/batch.hpp"
#include "app/headless/output_name.hpp"
#include "app/headless/renderer.hpp"
#include "app/headless/terminal.hpp"
#include "support/error.hpp"

namespace hatviz {
namespace {

int frame_count(const Options& options) {
  return options.headless && !options.example->has_ladder() ? options.frames.value_or(1) : 1;
}

/// Empty for a window that was not asked for a picture.
std::string output_pattern(const Options& options) {
  if (!options.output.empty() || !(options.headless || (options.ui && options.is_for_terminal())))
    return options.output;
  return fmt::format("{}{}.png", options.example->name, frame_count(options) > 1 ? "-%04d" : "");
}

bool is_batch(const Options& options) {
  return options.example->takes_photos() && options.headless && !options.ui;
}

void require_ladder_outputs(const Options& options, const fs::path& picture) {
  if (options.frames > 1 && (options.headless || options.is_for_terminal()))
    throw InputError(fmt::format("{} has one picture, and so no --frames", options.example->name));
  const std::vector<std::string_view> arrays = options.example->array_names(options.params);
  for (size_t input = 0; !options.dump.empty() && input + 1 < arrays.size(); ++input) {
    const auto& path = options.params.get<std::string>(arrays[input]);
    for (const std::string_view name : arrays) {
      if (same_file(options.dump / fmt::format("{}.npy", name), path))
        throw InputError(fmt::format("--dump would replace the input '{}'. Give another folder", path));
    }
  }
  if (options.csv.empty()) return;
  if (same_file(options.csv, options.json) || same_file(options.csv, picture))
    throw InputError("--csv names the same file as another output");
  if (options.csv != "-") require_writable(options.csv);
}

}  // namespace

void require_outputs_writable(const Options& options) {
  const std::string pattern = is_batch(options) ? "" : output_pattern(options);  // a batch names its own
  if (options.example->has_ladder()) {
    require_ladder_outputs(options, pattern);
  } else if (!is_batch(options) && (!options.csv.empty() || !options.crops.empty()))
    throw InputError("--csv and --crops need --headless, without --ui");
  if (!pattern.empty() && frame_count(options) > 1 && !numbers_frames(pattern)) {
    throw InputError(
        fmt::format("--frames {} needs %d or %04d in the name of --output", frame_count(options)));
  }
  if (!options.dump.empty()) {
    make_folder(options.dump);  // first: the other outputs may be in it
    require_writable(options.dump / "array.npy");
  }
  if (!is_batch(options)) require_json_writable(options);
  if (!options.save.empty()) {
    if (options.example->require_saveable == nullptr)
      throw InputError(fmt::format("{} has nothing to --save", options.example->name));
    options.example->require_saveable(options.save);
    require_writable(options.save);
    if (options.example->location_text != nullptr) {
      options.example->location_text(options.scene(), options.save);  // which refuses a Julia set
      if (same_file(options.save, options.input))
        throw InputError("--save would replace the input, and lose its other keys");
    }
    if (same_file(options.save, options.json)) throw InputError("--save and --json name the same file");
  }
  if (same_file(options.json, options.input) && options.example->open_location != nullptr &&
      options.example->recognises(options.input))
    throw InputError("--json would replace the input");
  // A report may replace the report that it was opened from, and a picture the picture. Nothing replaces
  // data.
  for (const Parameter& parameter : options.example->parameters) {
    if (parameter.kind != Parameter::Kind::text) continue;
    const auto& text = options.params.get<std::string>(parameter.name);
    if (!text.starts_with('/') && parameter.name != "file") continue;
    for (const fs::path& input : options.example->takes_photos() && !is_batch(options)
                                     ? list_photos(paths_in(text))
                                     : paths_in(text)) {
      if (same_file(options.json, input)) throw InputError("--json would replace the input");
      if (same_file(options.csv, input)) throw InputError("--csv would replace the input");
      if (same_file(output_name(pattern, 0), input))
        throw InputError(
            fmt::format("the picture would replace its input, '{}'. Give another --output", input.string()));
    }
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
  if (is_batch(options)) return run_batch(options, setting);
  HeadlessRenderer renderer(options, setting);
  Scene scene = options.scene();
  for (int frame = 0; frame < frame_count(options); ++frame) {
    scene.time = options.time + frame / options.fps;
    const std::string name = output_name(output_pattern(options), frame);
    if (options.example->has_ladder()) {
      climb_ladder(options, renderer);
      if (!name.empty()) renderer.draw();
    } else {
      renderer.render(scene);
    }
    if (name.empty()) continue;
    renderer.write_picture(name, options.ui ? setting.capture_window(options, scene) : renderer.picture(),
                           &scene);
    renderer.report.outputs.push_back(name);
  }
  if (!options.example->has_ladder()) renderer.measure();
  renderer.write_state();
  const Measurement& last = renderer.report.measurement;
  if (options.example->takes_photos())
    renderer.report.images = {{to_text(scene.params["file"]), -1, last.photo_size, last.findings}};
  return deliver(options, renderer.report);
}

}  // namespace hatviz

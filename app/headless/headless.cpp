#include "app/headless/headless.hpp"

#include <fmt/core.h>

#include "app/examples/photos.hpp"
#include "app/headless/batch.hpp"
#include "app/headless/frame_store.hpp"
#include "app/headless/output_name.hpp"
#include "app/headless/renderer.hpp"
#include "app/headless/shoot.hpp"
#include "app/headless/terminal.hpp"
#include "support/error.hpp"

namespace hatviz {
namespace {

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

void require_saveable(const Options& options) {
  const ExampleInfo& example = *options.example;
  if (!is_preset_name(options.save)) {
    if (example.require_saveable == nullptr)
      throw InputError(
          fmt::format("{} has nothing to --save but a preset, whose name ends in .toml", example.name));
    example.require_saveable(options.save);
    if (example.location_text != nullptr)
      example.location_text(options.scene(), options.save);  // which refuses a Julia set
  }
  require_writable(options.save);
  if ((is_preset_name(options.save) || example.location_text != nullptr) &&
      same_file(options.save, options.input))
    throw InputError("--save would replace the input, and lose its comments and other keys");
  if (same_file(options.save, options.json)) throw InputError("--save and --json name the same file");
}

void require_pictures_writable(const Options& options, const std::string& pattern, int frames) {
  if (options.writes_video()) {
    if (options.example->has_ladder() || options.bit_depth > 8)
      throw InputError("a video has 8 bits, and is of a visual example. Write pictures instead");
    if (same_file(pattern, options.json)) throw InputError("--output and --json name the same file");
    return require_writable(pattern);
  }
  if (frames > 1 && !numbers_frames(pattern))
    throw InputError(
        fmt::format("{} frames need %d or %04d in the name of --output, or a video's name", frames));
  for (const int frame : std::set{0, frames - 1}) {
    const fs::path name = output_name(pattern, frame);
    require_writable(name);
    require_image_format(name, options.scene().size, options.bit_depth);
    if (same_file(name, options.json)) throw InputError("--output and --json name the same file");
    if (options.output.empty() && same_file(name, options.input))
      throw InputError(
          fmt::format("the picture would replace its input, '{}'. Give --output", name.string()));
  }
  if (options.resumes && !image_format_of(pattern).takes_label)
    throw InputError("--resume knows its frames by a label, which only .png, .jpg and .exr have room for");
}

}  // namespace

void require_outputs_writable(const Options& options) {
  const int frames = Sequence(options).count();
  const std::string pattern =
      options.is_batch() ? "" : output_pattern(options, frames);  // a batch names its own
  if (options.example->has_ladder()) {
    require_ladder_outputs(options, pattern);
  } else if (!options.is_batch() && (!options.csv.empty() || !options.crops.empty()))
    throw InputError("--csv and --crops need --headless, without --ui or a sequence");
  if (options.is_batch() && options.resumes)
    throw InputError("--resume is for sequences. A batch of photos is simply run again");
  if (!options.dump.empty()) {
    make_folder(options.dump);  // first: the other outputs may be in it
    require_writable(options.dump / "array.npy");
  }
  if (!options.is_batch()) require_json_writable(options);
  if (!options.save.empty()) require_saveable(options);
  for (const fs::path& output : {fs::path(options.json), options.save, fs::path(output_name(pattern, 0)),
                                 fs::path(output_name(pattern, frames - 1))}) {
    if (same_file(output, options.destination))
      throw InputError(fmt::format("'{}' is an output, and the input of --to", output.string()));
  }
  if (same_file(options.json, options.input) && is_preset_name(options.input))
    throw InputError("--json would replace the input");
  if (same_file(options.json, options.input) && options.example->open_location != nullptr &&
      options.example->recognises(options.input))
    throw InputError("--json would replace the input");
  // A report may replace the report that it was opened from, and a picture the picture. Nothing replaces
  // data.
  for (const Parameter& parameter : options.example->parameters) {
    if (parameter.kind != Parameter::Kind::text) continue;
    const auto& text = options.params.get<std::string>(parameter.name);
    if (!text.starts_with('/') && parameter.name != "file") continue;
    for (const fs::path& input : options.example->takes_photos() && !options.is_batch()
                                     ? list_photos(paths_in(text))
                                     : paths_in(text)) {
      if (same_file(options.json, input)) throw InputError("--json would replace the input");
      if (same_file(options.csv, input)) throw InputError("--csv would replace the input");
      if (same_file(output_name(pattern, 0), input))
        throw InputError(
            fmt::format("the picture would replace its input, '{}'. Give another --output", input.string()));
    }
  }
  if (!pattern.empty()) require_pictures_writable(options, pattern, frames);
}

int run_headless(const Options& options, const HeadlessSetting& setting) {
  if (options.is_batch()) return run_batch(options, setting);
  if (!options.example->has_ladder()) return shoot(options, setting);
  HeadlessRenderer renderer(options, setting);
  climb_ladder(options, renderer);
  if (const std::string name = output_name(output_pattern(options, 1), 0); !name.empty()) {
    const Scene scene = options.scene();
    renderer.draw();
    write_picture(name, options.ui ? setting.capture_window(options, scene) : renderer.picture(),
                  renderer.header(scene.size, &scene));
    renderer.report.outputs.push_back(name);
  }
  renderer.write_state();
  return deliver(options, renderer.report);
}

}  // namespace hatviz

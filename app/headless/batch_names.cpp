#include "app/headless/batch_names.hpp"

#include <fmt/core.h>

#include <map>

#include "app/headless/output_name.hpp"
#include "app/io/image.hpp"
#include "app/io/png.hpp"
#include "app/io/video.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

/// In one letter case, since a memory card's file system has only one.
std::string identity_of(const fs::path& path) {
  std::error_code error;
  return to_lower(fs::weakly_canonical(fs::absolute(path, error), error).string());
}

/// Whether a file of this name would be lost, and not merely an earlier run's picture.
bool is_someone_elses(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return false;
  const std::string start = read_start(path, 1 << 16);
  try {
    return !is_png(start) || !find_png_text(start);
  } catch (const InputError&) {
    return true;
  }
}

std::string stem_of(const fs::path& input) {
  return input.empty() ? "portrait" : printable(input.stem().string(), 200);
}

}  // namespace

BatchNames::BatchNames(const Options& options, std::span<const fs::path> inputs, bool is_single)
    : options_(options), is_single_(is_single), is_numbered_(hatviz::numbers_frames(options.output)) {
  std::error_code error;
  const fs::path output = options.output;
  is_folder_ = output.empty() ? !is_single
                              : fs::is_directory(output, error) ||
                                    (!output.has_extension() && !fs::is_other(output, error));
  is_numbered_ &= !is_folder_;
  std::map<std::string, int> uses;
  for (const fs::path& input : inputs) {
    inputs_.insert(identity_of(input));
    const int use = ++uses[to_lower(stem_of(input))];
    crop_stems_.push_back(stem_of(input) + (use > 1 ? fmt::format("({})", use) : ""));
  }
  for (const Parameter& parameter : options.params.declared()) {
    const std::string text = to_text(options.params[parameter.name]);
    if (parameter.kind == Parameter::Kind::text && text.starts_with('/')) inputs_.insert(identity_of(text));
  }
  if (!options.input.empty() && output.empty()) taken_.insert(identity_of(options.input));
  if (options.json == "-" && options.csv == "-")
    throw InputError("--json and --csv cannot both have standard output");
  if (is_folder_ && !output.empty()) make_folder(output);
  if (!options.crops.empty()) make_folder(options.crops);
  if (!options.dump.empty()) claim_exactly(options.dump / "hits.npy", "--dump");
  if (options.json != "-") claim_exactly(options.json, "--json");
  if (options.csv != "-") claim_exactly(options.csv, "--csv");

  if (is_folder_ || output.empty()) return;
  if (!has_video_extension(output) || is_numbered_) require_image_format(output, {}, options.bit_depth);
  require_writable(output_name(options.output, 0));
  if (is_single && !is_numbered_) claim_exactly(output, "--output");
}

void BatchNames::claim_exactly(const fs::path& path, const char* flag) {
  std::error_code error;
  if (path.empty() || fs::is_other(path, error)) return;
  if (inputs_.contains(identity_of(path)))
    throw InputError(fmt::format("{} would replace the input '{}'", flag, path.string()));
  if (!taken_.insert(identity_of(path)).second)
    throw InputError(fmt::format("{} names the same file as another output", flag));
  require_writable(path);
}

fs::path BatchNames::claim(const fs::path& wanted, bool is_made_up) {
  fs::path path = wanted;
  for (int n = 2; inputs_.contains(identity_of(path)) || (is_made_up && is_someone_elses(path)) ||
                  !taken_.insert(identity_of(path)).second;
       ++n)
    path =
        wanted.parent_path() / fmt::format("{}-{}{}", wanted.stem().string(), n, wanted.extension().string());
  return path;
}

fs::path BatchNames::next(const fs::path& input, bool is_video) {
  std::error_code error;
  fs::path output = options_.output;
  if (fs::is_other(output, error)) return output == "/dev/null" ? fs::path() : output;
  if (is_numbered_) return claim(output_name(options_.output, count_++), false);
  const bool is_suited = !output.empty() && !is_folder_ && has_video_extension(output) == is_video;
  const std::string extension = is_suited ? output.extension().string() : is_video ? ".mp4" : ".png";
  if (is_folder_) {
    const fs::path folder = output.empty() ? fs::path(options_.example->name) : output;
    make_folder(folder);
    return claim(folder / (stem_of(input) + extension));
  }
  if (output.empty()) return claim(std::string(options_.example->name) + extension, false);
  if (!is_single_)
    return claim(output.parent_path() / (output.stem().string() + "-" + stem_of(input) + extension));
  if (is_suited) return output;
  throw InputError(
      is_video
          ? "for a video, --output takes .mp4, .mkv, .mov, .webm, .avi or .gif, or pictures numbered with %d"
          : "--output names a video, and the input is a still");
}

void BatchNames::reserve(const fs::path& input, bool is_video) {
  if (is_video && is_numbered_ && options_.shard)
    throw InputError("shards cannot number the frames of each other's videos. Give --output a folder");
  next(input, is_video);
}

fs::path BatchNames::next_crop(size_t input, int64_t frame, size_t number) {
  return claim(options_.crops / fmt::format("{}{}-{}.png", crop_stems_[input],
                                            frame < 0 ? "" : fmt::format("-{:06}", frame), number));
}

}  // namespace hatviz

#include "app/cli/film_options.hpp"

#include <fmt/core.h>

#include "support/error.hpp"

namespace hatviz {
namespace {

constexpr size_t kMostWholePosterPixels = size_t{1} << 24;
constexpr int kLongestWholePosterSide = 16384;  ///< a usual limit of OpenGL's textures

Shard shard_of_array() {
  const auto variable = [](const char* name) {
    return parse_integer(environment(fmt::format("SLURM_ARRAY_TASK_{}", name).c_str()));
  };
  const auto id = variable("ID");
  const auto most = variable("MAX");
  const int64_t least = variable("MIN").value_or(0);
  const int64_t step = variable("STEP").value_or(1);
  if (!id || (!most && !variable("COUNT")))
    throw InputError(
        "--shard slurm needs SLURM_ARRAY_TASK_ID and SLURM_ARRAY_TASK_COUNT, which 'sbatch --array' sets");
  const bool is_sane = least >= 0 && *id >= least && step >= 1 && most.value_or(*id) >= *id;
  const int64_t count = !is_sane ? 0 : most ? (*most - least) / step + 1 : *variable("COUNT");
  if (!is_sane || variable("COUNT").value_or(count) != count || (*id - least) / step >= count ||
      count > kMostShards)
    throw InputError(
        "--shard slurm needs an array whose tasks are evenly numbered, as in --array=0-7. For others, give "
        "--shard I/N");
  return {static_cast<int>((*id - least) / step), static_cast<int>(count)};
}

// A flag for something that glides says where it starts, and lasts until a keyframe changes it. Any other
// flag holds throughout.
void carry_flags(Options& options, const Params& opened) {
  for (Keyframe& keyframe : options.keyframes) {
    Assignments values;
    for (const auto& [name, text] : options.flags) {
      if (!opened.find(name)->glides() || keyframe.params[name] == opened[name])
        values.emplace_back(name, text);
    }
    keyframe.params = options.example->assign(keyframe.params, values);
  }
}

void add_destination(Options& options) {
  const SavedView view = open_document(options.destination, options.example);
  if (view.example != options.example) {
    throw InputError(fmt::format("--to '{}' is a view of {}, not {}", options.destination.string(),
                                 view.example->name, options.example->name));
  }
  if (!view.warning.empty())
    options.input_warning += (options.input_warning.empty() ? "" : "; ") + view.warning;
  Assignments values = options.flags;
  std::erase_if(values, [&](const auto& value) {
    const Parameter& parameter = *view.params.find(value.first);
    return parameter.glides() || view.params[parameter.name] == options.params[parameter.name];
  });
  options.keyframes.push_back({options.example->assign(view.params, values), view.time});
}

void decide_on_poster(Options& options) {
  const Size size = options.scene().size;
  const bool is_large =
      size.area() > kMostWholePosterPixels || std::max(size.width, size.height) > kLongestWholePosterSide;
  const bool needs_whole = options.ui || options.check || !options.dump.empty() || options.runs() > 1;
  const auto takes_tiles = options.example->takes_tiles;
  const bool is_window_size = !options.headless && options.resolution;
  options.is_poster =
      is_large && !needs_whole && !is_window_size && takes_tiles != nullptr && takes_tiles(options.params);
  if (options.writes_video() && std::max(size.width, size.height) > 8192)
    throw InputError("a video's sides are at most 8192");
  if (fits_whole(size) || options.is_poster) return;
  throw InputError(fmt::format(
      "--resolution takes WxH, each from 1 to {} and at most {} pixels in all, not {}. Only headless "
      "pictures of mandel, and of "
      "GLSL shaders without buffers, go up to {} a side, and not with --ui, --check, --dump or --iterations",
      kLargestSide, kMostPixels, to_text(size), kLargestPosterSide));
}

}  // namespace

Shard parse_shard(const std::string& text) {
  if (to_lower(text) == "slurm") return shard_of_array();
  const size_t slash = text.find('/');
  const int64_t index = parse_integer(text.substr(0, slash)).value_or(-1);
  const int64_t count = slash == std::string::npos ? 0 : parse_integer(text.substr(slash + 1)).value_or(0);
  if (index < 0 || index >= count || count > kMostShards)
    throw InputError(fmt::format("--shard takes I/N, with I from 0 to N - 1 and N up to {}, or slurm, not {}",
                                 kMostShards, quote(text)));
  return {static_cast<int>(index), static_cast<int>(count)};
}

void settle_film(Options& options, const Params& opened) {
  const bool asks_for_film = !options.destination.empty() || options.shard || options.resumes;
  if (asks_for_film && options.example->has_ladder())
    throw InputError(
        fmt::format("{} has one picture, and so no --to, --shard or --resume", options.example->name));
  if (asks_for_film && options.wants_window)
    throw InputError("--to, --shard and --resume render without a window");
  options.headless |= asks_for_film || (options.writes_video() && !options.example->takes_photos());
  carry_flags(options, opened);
  if (!options.destination.empty()) add_destination(options);
  options.trusts_source |= is_assigned(options.flags, "source");
  decide_on_poster(options);
  Scene scene = options.scene();
  if (options.is_poster) scene.tile = Tile{0, 0, {kPosterTile.width / 2, kPosterTile.height}};
  options.example->validate(scene);
  for (const Keyframe& keyframe : options.keyframes) {
    scene.params = keyframe.params;
    options.example->validate(scene);
  }
}

}  // namespace hatviz

// The example: its parameters, its photos, and how the pointer moves the photo.
#include "app/examples/detect/detect.hpp"

#include <cmath>

#include "app/core/capabilities/file_formats.hpp"
#include "app/core/capabilities/photo_input.hpp"
#include "app/core/places.hpp"
#include "app/examples/detect/cascade_file.hpp"
#include "embedded/default_photo.hpp"
#include "kernels/detect/detector.hpp"
#include "support/media/photos.hpp"
#include "support/media/picture_formats.hpp"
#include "support/media/read_picture.hpp"
#include "support/text.hpp"

namespace hatviz::detect {
namespace {

constexpr Range kZoomRange{0.1, 1000};
constexpr double kFarthestPan = 100;

std::span<const Parameter> detect_parameters() {
  using Kind = Parameter::Kind;
  // clang-format off
  static const std::vector<Parameter> table{
      {.name = "file", .kind = Kind::text, .initial = "", .help = "A photo, a folder or a video; several may be named without this flag", .is_main_input = true, .survives_reset = true},
      {.name = "index", .kind = Kind::integer, .initial = "0", .range = {0, 1e9}, .help = "Which of the photos the window shows", .survives_reset = true},
      {.name = "cascade", .label = "Cascade", .group = "Search", .kind = Kind::text, .initial = kDefaultCascade, .choices = cascade_names(),
       .help = "What to look for: one of OpenCV's cascades, such as eye or lbp_frontalface, or a file", .form = "NAME|FILE"},
      {.name = "scale-factor", .label = "Scale factor", .group = "Search", .initial = "1.1", .range = {1.001, 100}, .slider = {1.02, 1.6},
       .help = "From one size of window to the next; smaller finds more, and takes longer"},
      {.name = "min-neighbors", .label = "Neighbours", .group = "Search", .kind = Kind::integer, .initial = "3", .range = {0, 1e6}, .slider = {0, 20},
       .help = "A box needs more hits than this; 0 gives the raw hits"},
      {.name = "min-size", .label = "Least size", .group = "Search", .kind = Kind::size, .initial = "0", .range = {0, 1e6}, .slider = {0, 400},
       .unit = "pixels", .help = "The smallest box"},
      {.name = "max-size", .label = "Most size", .group = "Search", .kind = Kind::size, .initial = "0", .range = {0, 1e6}, .slider = {0, 1000},
       .unit = "pixels", .help = "The largest box; 0 for no limit"},

      {.name = "view", .label = "View", .group = "Look", .kind = Kind::choice, .initial = "boxes", .choices = {"boxes", "hits", "heat", "features"},
       .help = "What was found; the hits before grouping; how far each window got; or what one stage looks at"},
      {.name = "stage", .label = "Stage", .group = "Look", .kind = Kind::integer, .initial = "0", .range = {0, kMostStages}, .slider = {0, 24},
       .help = "The stage whose features are drawn, on the surest find"},
      {.name = "blur", .label = "Blur", .group = "Look", .kind = Kind::boolean, .initial = "false", .help = "Hides what was found"},
      {.name = "zoom", .label = "Zoom", .group = "Look", .initial = "1", .range = kZoomRange, .slider = {0.5, 20}, .logarithmic = true,
       .help = "At 1 the photo fits the picture", .is_viewpoint = true},
      {.name = "pan-x", .initial = "0", .range = {-kFarthestPan, kFarthestPan}, .help = "Looks to the right, in heights of the picture at a zoom of 1", .is_viewpoint = true},
      {.name = "pan-y", .initial = "0", .range = {-kFarthestPan, kFarthestPan}, .help = "Looks up, in the same measure", .is_viewpoint = true},
  };
  // clang-format on
  return table;
}

void follow_photo(Params& params, const Assignments& assigned) {
  const auto is_given = [&](std::string_view name) { return is_assigned(assigned, name); };
  for (const char* name : {"zoom", "pan-x", "pan-y"}) {
    if ((is_given("file") || is_given("index")) && !is_given(name)) params.reset(name);
  }
  if (is_given("file") && !is_given("index")) params.reset("index");
  if (is_given("stage") && !is_given("view")) params.set("view", "features");
  if (is_given("cascade") && params.get<std::string>("cascade").find_first_of("./") != std::string::npos)
    params.set("cascade", resolve_cascade(params.get<std::string>("cascade")));
  std::string absolute;
  std::error_code error;
  for (const fs::path& path : paths_in(params.get<std::string>("file")))
    absolute += (absolute.empty() ? "" : "\n") + fs::absolute(path, error).string();
  params.set("file", absolute);
}

class PhotoNavigator final : public Navigator {
 public:
  Params dragged(const Scene& scene, Point offset) const override {
    return moved(scene, scene.params.number("zoom"), {-offset.x, -offset.y}, scene.params.number("zoom"));
  }

  Params zoomed(const Scene& scene, Point pointer, double notches) const override {
    const double before = scene.params.number("zoom");
    const double after = std::clamp(before * std::pow(1.25, notches), kZoomRange.low, kZoomRange.high);
    const double share = 1 - before / after;
    return moved(
        scene, after,
        {(pointer.x - scene.size.width / 2.0) * share, (pointer.y - scene.size.height / 2.0) * share},
        before);
  }

  std::optional<Placement> place(const Scene& drawn, const Scene& wanted) const override {
    if (drawn.size != wanted.size || drawn.params["file"] != wanted.params["file"] ||
        drawn.params["index"] != wanted.params["index"])
      return std::nullopt;
    const double scale = wanted.params.number("zoom") / drawn.params.number("zoom");
    const auto gap = [&](const char* name) {
      return (drawn.params.number(name) - wanted.params.number(name)) * wanted.size.height *
             wanted.params.number("zoom");
    };
    return Placement{scale,
                     {(1 - scale) * wanted.size.width / 2 + gap("pan-x"),
                      (1 - scale) * wanted.size.height / 2 - gap("pan-y")}};
  }

  std::string name_view(const Params& params) const override {
    const auto& file = params.get<std::string>("file");
    return (file.empty() ? "The portrait" : fs::path(file).filename().string()) + ", " +
           fs::path(params.get<std::string>("cascade")).stem().string();
  }

  std::string_view pick_help() const override { return "Fit the photo"; }
  Params picked(const Scene& scene, Point /*pointer*/, const Params* /*origin*/) const override {
    Params params = scene.params;
    for (const char* name : {"zoom", "pan-x", "pan-y"}) params.reset(name);
    return params;
  }
  std::optional<Preview> preview(const Scene& /*scene*/, Point /*pointer*/) const override {
    return std::nullopt;
  }

 private:
  /// Sets the zoom, and pans right and down by `pixels`, which are measured at a zoom of `measure`.
  static Params moved(const Scene& scene, double zoom, Point pixels, double measure) {
    Params params = scene.params;
    params.set("zoom", to_text(zoom));
    for (const auto& [name, step] : {std::pair("pan-x", pixels.x), std::pair("pan-y", -pixels.y)})
      params.set(name, to_text(std::clamp(params.number(name) + step / (scene.size.height * measure),
                                          -kFarthestPan, kFarthestPan)));
    return params;
  }
};

class DetectExample final : public Example, public PhotoInput, public FileInput {
 public:
  explicit DetectExample(const Navigator& pointer)
      : Example({.name = "detect",
                 .alias = "violajones",
                 .title = "Image detection",
                 .summary = "faces, eyes, cats and number plates, with OpenCV's cascades and its boxes",
                 .parameters = detect_parameters(),
                 .kernels = variants(),
                 .places = places_of("detect"),
                 .navigator = &pointer}) {}

  std::unique_ptr<Runner> create(Device& device, const KernelVariant& kernel) const override {
    return make_runner(device, kernel);
  }
  void follow(Params& params, const Assignments& assigned) const override { follow_photo(params, assigned); }
  void validate(const Scene& scene) const override { load_cascade(scene.params.get<std::string>("cascade")); }
  std::vector<std::string_view> array_names(const Params& /*params*/) const override { return {"hits"}; }

  std::vector<Trial> awkward_trials() const override {
    return {{{{"min-size", "170"}, {"scale-factor", "1.17"}}}};
  }
  Trial timed_trial(const DeviceInfo& device) const override {
    return {{{"min-size", by_device(device, "200", "0", "0")}}};
  }
  Benchmark benchmark(const BenchmarkRequest& request) const override { return run_benchmark(request); }

  // PhotoInput
  std::shared_ptr<const Image> sample_photo() const override { return portrait(); }
  std::string_view sample_name() const override { return "portrait"; }
  std::vector<fs::path> inputs(const Params& params) const override {
    return paths_in(params.get<std::string>("file"));
  }
  Assignments opening(std::span<const fs::path> paths) const override {
    return {{"file", join({paths.begin(), paths.end()}, "\n")}};
  }
  Params with_input(Params params, const fs::path& input) const override {
    std::error_code error;
    params.set("file", input.empty() ? "" : fs::absolute(input, error).string());
    return params;
  }
  size_t shown_index(const Params& params) const override {
    return static_cast<size_t>(params.number("index"));
  }
  Assignments showing(size_t index) const override { return {{"index", std::to_string(index)}}; }
  size_t photo_count(const Measurement& measurement) const override {
    const auto figure = std::ranges::find(measurement.figures, "photos", &Figure::key);
    return figure != measurement.figures.end() ? static_cast<size_t>(std::get<int64_t>(figure->value)) : 0;
  }
  std::vector<std::string> columns() const override { return table_of({}).columns; }
  Tile box_of(const Table& table, size_t row) const override {
    const auto cell = [&](const char* column) {
      return static_cast<int>(std::get<int64_t>(table.cell(row, column)));
    };
    return {cell("x"), cell("y"), {cell("w"), cell("h")}};
  }
  bool hides_finds(const Params& params) const override { return params.get<bool>("blur"); }
  std::string_view hiding_flag() const override { return "--blur"; }

  // FileInput
  std::string_view input_formats() const override {
    static const std::string formats =
        "pictures (" + readable_picture_formats() + "), videos and folders of them";
    return formats;
  }
  Certainty recognises(const fs::path& path) const override {
    std::error_code error;
    if (fs::is_directory(path, error)) return Certainty::perhaps;
    return is_picture(read_start(path, 32)) || is_video(path) ? Certainty::likely : Certainty::if_named;
  }
  Opened open(const fs::path& path) const override { return {opening({&path, 1})}; }
  bool opens_names() const override { return true; }
};

}  // namespace

std::shared_ptr<const Image> portrait() {
  return std::make_shared<const Image>(decode_picture(embedded::default_photo()));
}

Table table_of(std::span<const Detection> detections) {
  Table table{{"x", "y", "w", "h", "neighbors"}};
  for (const auto& [box, neighbours] : detections) {
    table.rows.push_back(
        {int64_t{box.x}, int64_t{box.y}, int64_t{box.width}, int64_t{box.height}, int64_t{neighbours}});
  }
  return table;
}

Search search_of(const Params& params) {
  return {params.number("scale-factor"), params.size("min-size"), params.size("max-size")};
}

const Example& example() {
  static const PhotoNavigator navigator;
  static const DetectExample instance(navigator);
  return instance;
}

}  // namespace hatviz::detect

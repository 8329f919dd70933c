#include "app/examples/nbody/nbody.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/core/capabilities/clock.hpp"
#include "app/core/places.hpp"
#include "app/examples/nbody/formats.hpp"
#include "app/examples/nbody/presets.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz::nbody {
namespace {

constexpr double kWindowStepSeconds = 0.008;
constexpr double kMostWindowThousands = 4000;  ///< of bodies; more would keep the first picture waiting

/// A preset takes the place of a file, and a snapshot brings its physics.
void follow_source(Params& params, const Assignments& assigned) {
  const auto given = [&](std::string_view name) { return is_assigned(assigned, name); };
  const auto suggest = [&](std::string_view name, const Value& value) {
    if (!given(name)) params.set(name, to_text(value));
  };
  const std::string file = params.get<std::string>("file");
  if (given("preset") && !given("file") && !file.empty()) {
    params.reset("file");
    suggest("gravity", 1.0);
    for (const char* name : {"softening", "dt"}) suggest(name, Auto{});
  }
  const std::optional<Recipe> recipe = given("file") ? peek_recipe(file) : std::nullopt;
  if (!recipe) return;
  suggest("gravity", recipe->physics.gravity);
  suggest("softening", recipe->physics.softening);
  suggest("dt", recipe->physics.time_step);
  suggest("theta", recipe->physics.theta);
  suggest("solver", recipe->physics.solver == Solver::tree ? "tree" : "direct");
  suggest("precision", recipe->arithmetic == Arithmetic::float64 ? "double" : "float");
}

Params settle_for_window(Params params, const DeviceInfo& device) {
  const auto settle = [&](std::string_view name, const Value& value) {
    if (params.is_auto(name)) params.set(name, to_text(value));
  };
  settle("steps", int64_t{0});
  if (!params.get<std::string>("file").empty()) return params;
  const double thousands = std::round(bodies_per_step(device, kWindowStepSeconds) / 1000);
  settle("size", static_cast<int64_t>(std::clamp(thousands, 1.0, kMostWindowThousands)) * 1000);
  const double gravity = params.number("gravity");
  settle("dt", find_preset(params.get<std::string>("preset")).window_time_step /
                   std::sqrt(gravity > 0 ? gravity : 1));
  return params;
}

void require_reachable(const Scene& scene) {
  const double steps = static_cast<double>(steps_before(scene.params)) + scene.time * kStepsPerSecond;
  const double most = scene.params.find("steps")->range.high;
  if (steps > most)
    throw InputError(
        fmt::format("a time of {:g} s is {:.3g} steps away, and the limit is {:g}. Give an earlier --time",
                    scene.time, steps, most));
}

class NbodyExample final : public Example,
                           public Clock,
                           public FileInput,
                           public FileOutput,
                           public QuickTuning {
 public:
  NbodyExample()
      : Example({.name = "nbody",
                 .title = "N-body gravity",
                 .summary = "galaxies, clusters and planets under their own gravity",
                 .parameters = nbody::parameters(),
                 .kernels = variants(),
                 .places = places_of("nbody"),
                 .navigator = &nbody::navigator()}) {}

  std::unique_ptr<Runner> create(Device& device, const KernelVariant& kernel) const override {
    return make_runner(device, kernel);
  }
  void follow(Params& params, const Assignments& assigned) const override { follow_source(params, assigned); }
  Params for_window(Params params, const DeviceInfo& device) const override {
    return settle_for_window(std::move(params), device);
  }
  void validate(const Scene& scene) const override { require_reachable(scene); }
  bool animates(const Params& /*params*/) const override { return true; }
  std::vector<std::string_view> array_names(const Params& /*params*/) const override {
    return {"mass", "position", "velocity", "acceleration"};
  }

  std::vector<Trial> awkward_trials() const override {
    const auto bodies = [](const char* count, const char* solver, const char* precision) {
      return Trial{{{"preset", "plummer"},
                    {"size", count},
                    {"steps", "2"},
                    {"solver", solver},
                    {"precision", precision}}};
    };
    Trial in_double = bodies("67", "direct", "double");
    in_double.suits = [](const KernelVariant& /*kernel*/, const DeviceInfo& device) {
      return device.has_fp64;
    };
    return {bodies("2", "direct", "float"), in_double, bodies("257", "direct", "float"),
            bodies("1031", "tree", "float")};
  }
  Trial timed_trial(const DeviceInfo& device) const override {
    return {{{"preset", "plummer"},
             {"size", by_device(device, "256", "8192", "131072")},
             {"steps", "0"},
             {"solver", "direct"}}};
  }
  Benchmark benchmark(const BenchmarkRequest& request) const override { return run_benchmark(request); }

  // QuickTuning
  std::unique_ptr<TuningTrial> tuning_trial(Device& device, const Scene& scene) const override {
    return make_tuning_trial(device, static_cast<size_t>(scene.params.number("size")));
  }

  // Clock
  Pace pace() const override { return Pace::step_by_picture; }
  double step_seconds() const override { return 1 / kStepsPerSecond; }
  bool starts_again(const Params& before, const Params& after) const override {
    return has_other_bodies(before, after);
  }

  // FileInput
  std::string_view input_formats() const override {
    return "bodies (a table, Tipsy, Gadget-2, NEMO text or a .snap)";
  }
  Certainty recognises(const fs::path& path) const override { return recognise_bodies(path); }
  Opened open(const fs::path& path) const override {
    load_bodies(path);  // so that a bad file is refused before it replaces anything
    std::error_code error;
    return {{{"file", fs::absolute(path, error).string()}}};
  }

  // FileOutput
  void require_saveable(const Scene& /*scene*/, const fs::path& path) const override {
    require_save_extension(path);
  }
  Offer offer() const override {
    return {"Bodies",
            "Masses, positions and velocities at this step. The run is repeated from its start, with the "
            "parameters as they are now",
            {{"Table", ".csv"}, {"Snapshot", ".snap"}, {"Tipsy", ".tipsy"}}};
  }
  bool may_save_over(const fs::path& input) const override {
    return to_lower(input.extension().string()) == ".snap" && peek_recipe(input).has_value();
  }
};

}  // namespace

std::span<const Parameter> parameters() {
  using Kind = Parameter::Kind;
  // clang-format off
  static const std::vector<Parameter> table{
      {.name = "preset", .label = "Preset", .group = "Bodies", .kind = Kind::choice, .initial = "galaxies",
       .choices = names_of(presets()), .help = "The system to start from"},
      {.name = "file", .label = "File", .group = "Bodies", .kind = Kind::text, .initial = "",
       .help = "Bodies to start from instead: Tipsy, Gadget-2, NEMO text, a table or a snapshot", .is_main_input = true},
      {.name = "size", .label = "Count", .group = "Bodies", .kind = Kind::integer, .initial = "auto",
       .range = {1, kMostBodies}, .slider = {100, 1000 * kMostWindowThousands}, .logarithmic = true, .takes_auto = true,
       .help = "A preset's number of bodies; in the window, auto suits the device"},
      {.name = "seed", .label = "Seed", .group = "Bodies", .kind = Kind::integer, .initial = "1", .range = {0, 0x1p53},
       .help = "Which random bodies a preset draws"},
      {.name = "steps", .label = "Steps", .group = "Bodies", .kind = Kind::integer, .initial = "auto",
       .range = {0, 1e9}, .takes_auto = true,
       .help = "Steps before the first picture; auto is the preset's, and 0 in the window or for a file", .is_gradual = true},

      {.name = "solver", .label = "Solver", .group = "Physics", .kind = Kind::choice, .initial = "auto",
       .choices = {"auto", "direct", "tree"}, .help = "Every pair, or a Barnes-Hut tree; auto takes the faster"},
      {.name = "theta", .label = "Theta", .group = "Physics", .initial = "0.8", .range = {0, 1.5}, .slider = {0.2, 1.5},
       .help = "The tree's opening angle: smaller is slower and more exact"},
      {.name = "gravity", .label = "Gravity", .group = "Physics", .initial = "1", .range = {0, 1e30},
       .slider = {0.1, 10}, .logarithmic = true, .help = "The constant G; 43007.1 for kpc, km/s and 1e10 suns"},
      {.name = "softening", .label = "Softening", .group = "Physics", .initial = "auto", .range = {0, 1e60},
       .slider = {0.001, 1}, .logarithmic = true, .takes_auto = true, .help = "The length below which forces level off"},
      {.name = "dt", .label = "Time step", .group = "Physics", .initial = "auto", .range = {1e-60, 1e60},
       .slider = {1e-4, 1}, .logarithmic = true, .takes_auto = true, .help = "The time that a step covers"},
      {.name = "precision", .label = "Precision", .group = "Physics", .kind = Kind::choice, .initial = "float",
       .choices = {"float", "double"}, .help = "The arithmetic of positions, velocities and forces", .changes_look = false},

      {.name = "colour", .label = "Colour by", .group = "Look", .kind = Kind::choice, .initial = "origin",
       .choices = {"origin", "speed"}, .help = "Where a body began, or from blue when slow to orange when fast"},
      {.name = "exposure", .label = "Exposure", .group = "Look", .initial = "1", .range = {0.001, 1000},
       .slider = {0.05, 20}, .logarithmic = true, .help = "How bright the bodies are"},
      {.name = "glow", .label = "Glow", .group = "Look", .initial = "0.7", .range = {0, 1}, .slider = {0, 1},
       .help = "The share of the light that is spread out"},
      {.name = "trails", .label = "Trails", .group = "Look", .kind = Kind::integer, .initial = "auto",
       .range = {0, 1e5}, .slider = {0, 200}, .takes_auto = true, .unit = "steps",
       .help = "How long a trail takes to fade; auto gives trails to a few bodies only"},

      {.name = "yaw", .label = "Yaw", .group = "Camera", .initial = "0", .range = {-180, 180}, .slider = {-180, 180},
       .unit = "degrees", .help = "Turns the scene about its z axis"},
      {.name = "pitch", .label = "Pitch", .group = "Camera", .initial = "20", .range = {-180, 180},
       .slider = {-180, 180}, .unit = "degrees", .help = "0 looks down the z axis, and 90 along the plane"},
      {.name = "zoom", .label = "Zoom", .group = "Camera", .initial = "1", .range = {1e-6, 1e6}, .slider = {0.1, 100},
       .logarithmic = true, .help = "At 1 the system fits the picture"},
      {.name = "pan-x", .label = "Right", .group = "Camera", .initial = "0", .range = {-1e7, 1e7}, .slider = {-2, 2},
       .help = "Moves the camera; 1 is half the picture's height at a zoom of 1"},
      {.name = "pan-y", .label = "Up", .group = "Camera", .initial = "0", .range = {-1e7, 1e7}, .slider = {-2, 2},
       .help = "Moves the camera up, in the same measure"},
  };
  // clang-format on
  return table;
}

int64_t steps_before(const Params& params) {
  const bool is_preset = params.get<std::string>("file").empty();
  return static_cast<int64_t>(
      params.number_or("steps", is_preset ? find_preset(params.get<std::string>("preset")).steps : 0));
}

bool has_other_bodies(const Params& before, const Params& after) {
  const bool is_preset = after.get<std::string>("file").empty();
  return before["file"] != after["file"] ||
         (is_preset && (before["preset"] != after["preset"] || before["size"] != after["size"] ||
                        before["seed"] != after["seed"]));
}

const Example& example() {
  static const NbodyExample instance;
  return instance;
}

}  // namespace hatviz::nbody

// What to render and where the results go, as a plain value. The command line and the window make them.
#pragma once

#include "app/documents/saved_view.hpp"
#include "app/inspect/overlay.hpp"
#include "interop/backends.hpp"
#include "kernels/kernel_edit.hpp"

namespace hatviz {

constexpr Size kDefaultResolution{1280, 720};
constexpr Size kPosterTile{4096, 128};
constexpr int kMostFrames = 10'000'000;
constexpr Range kFilmSeconds{0.001, 1e6};
constexpr Range kFrameRates{0.001, 1000};
constexpr Range kPrintDensities{1, 65535};  ///< dots in an inch; JPEG holds no more
constexpr int kMostShards = 1'000'000;

/// Who runs a job. That decides what it writes when it names no picture.
enum class FrontEnd {
  headless,  ///< every frame, as EXAMPLE.png unless it is told otherwise
  terminal,  ///< a compute example's timings, and a picture only on request
  window,    ///< the last view, and only what is asked for
};

/// How a job is run. Each kind has its own file in app/headless.
enum class JobKind {
  frames,  ///< a still, a poster or a film
  batch,   ///< each photo or video gives its own result
  ladder,  ///< a compute example's kernels are timed
};

/// One of the runs that share a job.
struct Shard {
  int index = 0;
  int count = 1;

  /// Where each gets a block of items in a row.
  bool has_in_block(size_t item, size_t items) const {
    return item * static_cast<size_t>(count) / items == static_cast<size_t>(index);
  }
};

/// Where the kernels run.
struct DeviceChoice {
  DeviceRequest request{};
  std::string kernel{};  ///< empty for the default
  PresentChoice present = PresentChoice::automatic;
  std::shared_ptr<const KernelEdit> edit{};  ///< --kernel-source; its name is its file
};

/// What the job's states were made from.
struct JobInputs {
  fs::path file{};                   ///< the first that was named
  std::vector<fs::path> photos{};    ///< all that were named, for an example that takes them
  fs::path destination{};            ///< --to
  Assignments flags{};               ///< the parameters that the user set by name
  std::optional<Size> resolution{};  ///< that the file was rendered at
  std::string rendered_by{};         ///< as in SavedView
  std::string warning{};
  Reach reach{};
  bool trusts_source = false;
};

/// An empty name is an output that is not wanted.
struct JobOutputs {
  std::string picture{};  ///< --output
  int bit_depth = 8;
  std::optional<double> dpi{};
  Overlay overlay = Overlay::none;
  bool shows_panels = false;  ///< --ui
  std::optional<double> ui_scale{};
  std::string json{};
  std::string csv{};
  fs::path dump{};
  fs::path save{};
  fs::path crops{};
  fs::path trace{};
};

/// How the work is timed and checked.
struct JobTiming {
  std::optional<int> iterations{};
  bool check = false;
  bool skips_sequential = false;
  bool verbose = false;
  bool profile = false;
};

struct RenderJob {
  const Example* example = nullptr;
  Params params{};
  double time = 0;
  std::vector<Keyframe> keyframes{};  ///< after `params`
  std::optional<Size> resolution{};
  std::optional<int> frames{};
  std::optional<double> seconds{};  ///< in place of `frames`
  double fps = 30;
  bool loops = false;
  std::optional<Shard> shard{};
  bool resumes = false;
  FrontEnd front_end = FrontEnd::headless;
  bool is_poster = false;  ///< it is rendered in tiles; plan_job() decides

  DeviceChoice device{};
  JobInputs inputs{};
  JobOutputs outputs{};
  JobTiming timing{};

  JobKind kind() const;
  /// Of the first frame.
  Scene scene() const;
  /// How many times each frame is timed.
  int runs() const;
  /// For a compute example.
  bool runs_all_kernels() const;
  /// Whether it names any output, or a check.
  bool asks_for_results() const;
  bool asks_for_film() const { return !inputs.destination.empty() || shard || resumes || seconds; }
  bool writes_video() const;
  /// The picture's name, with %d if there are several frames; empty if it writes none.
  std::string picture_pattern(int frame_count) const;
  /// Where text for people goes: with --json -, standard output holds the report alone.
  std::FILE* console() const;
};

/// The lines of HAT=INFO that come before the device's own.
void print_settings(const RenderJob& job, std::string_view size, std::string_view kernel);

}  // namespace hatviz

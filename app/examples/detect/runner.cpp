// Redoes only what a change needs: loading, searching, grouping or drawing.
#include <fmt/core.h>

#include "app/core/capabilities/block_layout.hpp"
#include "app/core/capabilities/photo_input.hpp"
#include "app/core/tuning.hpp"
#include "app/examples/detect/cascade_file.hpp"
#include "app/examples/detect/detect.hpp"
#include "kernels/detect/draw.hpp"
#include "kernels/detect/reference.hpp"
#include "support/error.hpp"
#include "support/media/photos.hpp"
#include "support/media/read_picture.hpp"
#include "support/stopwatch.hpp"

namespace hatviz::detect {
namespace {

class DetectRunner final : public Runner, public Tunable, public PhotoLookahead, public BlockLayout {
 public:
  DetectRunner(Device& device, const KernelVariant& kernel)
      : Tunable(example(), kernel, device.info()),
        device_(device),
        knobs_(tuning().knobs),
        detector_(std::make_unique<Detector>(device, kernel, knobs_)),
        painter_(device) {}

  void expect_photo(std::shared_ptr<const Image> photo) override {
    detector_->expect_photo(std::move(photo));
  }

  void configure(const Scene& scene, bool progressive) override {
    if (knobs_ != tuning().knobs) {
      detector_ = std::make_unique<Detector>(device_, *tuning().kernel, tuning().knobs);
      knobs_ = tuning().knobs;
      cascade_ = nullptr;
    }
    const auto has_changed = [&](const char* name) {
      return !cascade_ || scene.params[name] != scene_.params[name];
    };
    const bool is_new_list = has_changed("file");
    const bool is_new_photo = is_new_list || has_changed("index") || scene.photo != scene_.photo;
    const bool explains = progressive || scene.params.get<std::string>("view") == "heat";
    const bool is_new_search = is_new_photo || has_changed("cascade") ||
                               search_of(scene.params) != search_of(scene_.params) ||
                               (explains && !explains_);
    const std::shared_ptr<const Cascade> cascade =
        has_changed("cascade") ? load_cascade(scene.params.get<std::string>("cascade")) : cascade_;
    is_grouped_ &= !has_changed("min-neighbors");
    cascade_ = nullptr;  // so that everything is new after a failure
    scene_ = scene;
    if (is_new_photo) detector_->set_photo(scene.photo ? scene.photo : load_photo(is_new_list));
    cascade_ = cascade;
    is_photo_unseen_ |= is_new_photo && progressive;
    if (!is_new_search) return;
    explains_ = explains;
    start();
  }

  void restart() override {
    is_photo_unseen_ = false;
    start();
  }

  Progress advance(const Budget& budget) override {
    const Stopwatch watch;
    if (!is_searched_) {
      is_searched_ = detector_->advance(budget.ms);
      compute_ms_ += watch.elapsed_ms();
    }
    if (!is_searched_) return {.has_news = is_photo_unseen_, .fraction = detector_->fraction()};
    if (!std::exchange(is_grouped_, true))
      detections_ =
          group_hits(detector_->hits().boxes, static_cast<int>(scene_.params.number("min-neighbors")),
                     detector_->photo().size);
    return {.has_news = true, .complete = true, .fraction = 1};
  }

  void resolve(const Target& target) override {
    is_photo_unseen_ = false;
    const DetectView view = view_of(scene_, detector_->photo().size, *cascade_);
    painter_.draw(target, *detector_, view,
                  is_searched_ ? shapes_of(scene_, view, *cascade_, detector_->hits().boxes, detections_)
                               : std::vector<DetectShape>());
  }

  Measurement measure() override {
    const Size size = detector_->photo().size;
    const auto count = [](size_t number) { return Value(static_cast<int64_t>(number)); };
    Measurement result{static_cast<double>(detector_->windows()) / 1e6, "Mwindows/s",
                       std::max(compute_ms_, 1e-3)};
    if (!scene_.photo) {
      result.figures = {
          {"photo", "Photo", files_.empty() ? "built in" : files_[shown_].filename().string(),
           "The file on show"},
          {"photos", "", count(files_.size())},
          {"position", files_.size() > 1 ? "Among the files" : "",
           fmt::format("{} of {}", shown_ + 1, files_.size()), "Page Up and Page Down go to the others"},
          {"size", "Size", fmt::format("{}x{}", size.width, size.height), "The photo's own, in pixels"},
          {"windows", "Windows", count(detector_->windows()),
           "The places and sizes at which the cascade was tried"},
          {"hits", "Raw hits", count(detector_->hits().boxes.size()), "The windows that passed every stage"},
          {"found", "Found", count(detections_.size()),
           "The boxes that are left once overlapping hits are grouped"}};
    }
    const std::vector<uint64_t>& survivors = detector_->hits().survivors;
    result.traces = {{"Survivors of each stage", {survivors.begin(), survivors.end()}, true}};
    result.unit_help = "Millions of places and sizes tried in a second";
    result.remark = problem_;
    result.input_size = size;
    result.table = table_of(detections_);
    return result;
  }

  CheckResult check(std::span<const uint32_t> /*pixels*/) override {
    const Stopwatch watch;
    const std::vector<Box> expected =
        reference::find_hits(detector_->photo(), *cascade_, search_of(scene_.params)).boxes;
    std::vector<Box> unshared;
    std::ranges::set_symmetric_difference(expected, detector_->hits().boxes, std::back_inserter(unshared));
    return {unshared.empty(), static_cast<double>(unshared.size()), 0,
            unshared.empty() ? fmt::format("all {} raw hits equal the reference's", expected.size())
                             : fmt::format("{} raw hits are missing or extra; the first is at {}, {}",
                                           unshared.size(), unshared[0].x, unshared[0].y),
            watch.elapsed_ms()};
  }

  BlockMap block_map(Size /*picture*/) override {
    const Size size = detector_->photo().size;
    const DetectView view = view_of(scene_, size, *cascade_);
    const Patch photo{0, 0, size.width, size.height};
    const double scale = 1.0 / view.step;
    return {photo,
            {{photo,
              {view.shift_x, view.shift_y, view.shift_x + scale * size.width,
               view.shift_y + scale * size.height}}}};
  }

  std::vector<NamedArray> dump() override {
    const std::vector<Box>& hits = detector_->hits().boxes;
    return {{"hits",
             "<i4",
             {hits.size(), 4},
             {reinterpret_cast<const char*>(hits.data()), hits.size() * sizeof(Box)}}};
  }

 private:
  void start() {
    detector_->start(cascade_, search_of(scene_.params), explains_);
    is_searched_ = is_grouped_ = false;
    compute_ms_ = 0;
  }

  /// In a window a bad file is a blank, and stepping goes on past it.
  std::shared_ptr<const Image> load_photo(bool is_new_list) {
    const std::vector<fs::path> inputs = paths_in(scene_.params.get<std::string>("file"));
    if (is_new_list) files_ = list_photos(inputs);
    shown_ = static_cast<size_t>(scene_.params.number("index")) % std::max<size_t>(files_.size(), 1);
    problem_.clear();
    try {
      if (inputs.empty()) return portrait();
      if (files_.empty()) throw InputError(fmt::format("there is no photo in '{}'", inputs[0].string()));
      if (is_video(files_[shown_]))
        throw InputError(fmt::format("'{}' is a video, which needs --headless", files_[shown_].string()));
      if (std::error_code error; fs::is_other(files_[shown_], error))
        throw InputError(fmt::format("'{}' is a device or a pipe, not a file", files_[shown_].string()));
      return std::make_shared<const Image>(load_picture(files_[shown_]));
    } catch (const InputError& error) {
      problem_ = error.what();
      return std::make_shared<const Image>(Size{1, 1});
    }
  }

  Device& device_;
  Knobs knobs_;  ///< the detector's
  std::unique_ptr<Detector> detector_;
  Painter painter_;
  Scene scene_;
  std::shared_ptr<const Cascade> cascade_;
  std::vector<fs::path> files_;
  size_t shown_ = 0;
  std::string problem_;
  std::vector<Detection> detections_;
  bool explains_ = false;
  bool is_searched_ = false;
  bool is_grouped_ = false;
  bool is_photo_unseen_ = false;
  double compute_ms_ = 0;
};

}  // namespace

std::unique_ptr<Runner> make_runner(Device& device, const KernelVariant& kernel) {
  return std::make_unique<DetectRunner>(device, kernel);
}

}  // namespace hatviz::detect

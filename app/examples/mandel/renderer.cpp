// Decides which fields to compute, from a rough one to the finished one, and shows the best of them.
#include <cmath>

#include "app/examples/mandel/check.hpp"
#include "app/examples/mandel/mandel.hpp"
#include "app/examples/mandel/palettes.hpp"
#include "app/examples/mandel/parameters.hpp"
#include "support/stopwatch.hpp"

namespace hatviz::mandel {
namespace {

constexpr int kRoughestPixels = 32;
constexpr double kFirstPassMs = 22;   ///< the first picture of a view should take no longer
constexpr double kLaterPassMs = 200;  ///< passes quicker than this are skipped for a finer one
constexpr double kPartialPictureMs = 150;
constexpr double kWorkPerResolve = 6;  ///< so that showing progress takes little from making it

class Renderer final : public Example {
 public:
  Renderer(Device& device, const KernelVariant& kernel)
      : device_(device),
        kernel_(kernel),
        escaper_(device, kernel),
        palette_(device, MANDEL_PALETTE_SIZE, "the palette") {}

  void configure(const Scene& scene, bool progressive) override {
    validate(scene);
    look_ = look_of(scene);
    if (const auto& name = scene.params.get<std::string>("palette"); name != palette_name_) {
      palette_.upload(make_palette(name));
      palette_name_ = name;
    }
    unseen_ = true;
    View view = view_of(scene);
    if (!device_.info().has_fp64 && scene.params.get<std::string>("precision") == "auto" &&
        view.pixel_size >= 0x1p-20) {
      view.precision = Precision::float32;  // the picture is still right, if not every count
    }
    const Sampling sampling = sampling_of(scene.params);
    if (view == view_ && sampling == sampling_ && (progressive == progressive_ || shown_ == &finest_)) return;

    view_.reset();
    restart();
    prepare(device_, kernel_, view.precision);
    finest_.reserve(device_, sampling.field_size(view.size).area());
    if (progressive) {
      const Sampling finest_rough{1, sampling.samples_per_pixel > 1 ? 1 : 2};
      for (Field& field : rough_) field.reserve(device_, finest_rough.field_size(view.size).area());
    }
    view_ = view;
    sampling_ = sampling;
    progressive_ = progressive;
  }

  void restart() override {
    progressive_ = false;
    shown_ = nullptr;
    filling_ = nullptr;
  }

  Progress advance(const Budget& budget) override {
    const Stopwatch slice;
    if (resolving_)
      resolve_ms_ = std::min(std::exchange(resolving_, std::nullopt)->elapsed_ms(), 1e3);  // or it was paused
    while (shown_ != &finest_) {
      step(std::isfinite(budget.ms));
      const bool first_picture = unseen_ && shown_ != nullptr && filling_ == nullptr;
      if (std::isfinite(budget.ms) && (first_picture || slice.elapsed_ms() >= budget.ms)) break;
    }
    const bool partial_is_due =
        filling_ != nullptr && filling_->rows_ready > rows_resolved_ &&
        work_since_resolve_ms_ >= std::max(kPartialPictureMs, kWorkPerResolve * resolve_ms_);
    return {.has_news = shown_ != nullptr && (unseen_ || partial_is_due),
            .complete = shown_ == &finest_,
            .fraction = fraction_done(),
            .coarseness = shown_ != nullptr ? shown_->sampling.spacing() : kRoughestPixels};
  }

  void resolve(const Target& target) override {
    if (shown_ != &finest_) resolving_.emplace();
    const int finer_rows = filling_ != nullptr ? image_rows_ready(*filling_) : 0;
    if (finer_rows > 0) colour(device_, kernel_, *filling_, look_, palette_, target, 0, finer_rows);
    colour(device_, kernel_, *shown_, look_, palette_, target, finer_rows, target.size.height);
    rows_resolved_ = filling_ != nullptr ? filling_->rows_ready : 0;
    unseen_ = false;
    work_since_resolve_ms_ = 0;
  }

  Measurement measure() override {
    if (!tally_) tally_ = tally(device_, finest_);
    const double interior =
        static_cast<double>(tally_->interior_samples) / static_cast<double>(finest_.size().area());
    const char* precision = view_->precision == Precision::float32 ? "float" : "double";
    return {static_cast<double>(tally_->iterations) / 1e9,
            "Giter/s",
            pass_ms_,
            {{"precision", "Precision", precision},
             {"max_iter", "Iteration limit", int64_t{view_->limit}},
             {"iterations", "Iterations done", static_cast<int64_t>(tally_->iterations)},
             {"interior_percent", "Inside, %", 100 * interior}}};
  }

  CheckResult check(std::span<const uint32_t> pixels) override {
    return check_picture(finest_, kernel_, look_, make_palette(palette_name_), pixels);
  }

  std::vector<NamedArray> dump() override {
    Field single;
    if (sampling_ != Sampling{}) {
      single.reserve(device_, view_->size.area());
      escaper_.fill(single, *view_, {});
    }
    const std::vector<uint32_t> counts =
        (sampling_ == Sampling{} ? finest_ : single).counts.download(view_->size.area());
    return {{"iterations",
             "<u4",
             {static_cast<size_t>(view_->size.height), static_cast<size_t>(view_->size.width)},
             {reinterpret_cast<const char*>(counts.data()), counts.size() * sizeof(uint32_t)}}};
  }

 private:
  double predicted_ms(Sampling sampling) const {
    return ms_per_sample_ * static_cast<double>(sampling.field_size(view_->size).area());
  }

  /// The finest pass that fits the time, and at least one step finer than what is shown.
  Sampling next_sampling() const {
    if (!progressive_) return sampling_;
    const double allowed_ms = shown_ == nullptr ? kFirstPassMs : kLaterPassMs;
    Sampling chosen = sampling_;
    for (int pixels = 1; pixels <= kRoughestPixels && predicted_ms(chosen) > allowed_ms; pixels *= 2) {
      if (shown_ != nullptr && pixels >= shown_->sampling.spacing()) break;
      chosen = {1, pixels};
    }
    return chosen;
  }

  void start_pass() {
    const Sampling sampling = next_sampling();
    Field* field = sampling == sampling_ ? &finest_ : &rough_[shown_ == rough_.data() ? 1 : 0];
    escaper_.start(*field, *view_, sampling);
    filling_ = field;
    pass_ms_ = 0;
    rows_resolved_ = 0;
    tally_.reset();
  }

  void step(bool wait) {
    if (filling_ == nullptr) start_pass();
    const Stopwatch watch;
    escaper_.step();
    if (wait) device_.finish();
    pass_ms_ += watch.elapsed_ms();
    work_since_resolve_ms_ += watch.elapsed_ms();

    // An unfinished pass can only show that the estimate was too low: its remaining rows may be the hard
    // ones.
    const double so_far = pass_ms_ / static_cast<double>(filling_->size().area());
    ms_per_sample_ = filling_->complete() ? so_far : std::max(ms_per_sample_, so_far);
    if (filling_->complete()) {
      shown_ = std::exchange(filling_, nullptr);
      unseen_ = true;
    } else if (progressive_ && shown_ == nullptr && pass_ms_ > 2 * kFirstPassMs &&
               filling_->sampling.pixels_per_sample < kRoughestPixels) {
      ms_per_sample_ = so_far * filling_->size().height / std::max(filling_->rows_ready, 1);
      filling_ = nullptr;  // this view is far heavier than the last: start again, rougher
    }
  }

  double fraction_done() const {
    const auto samples_ready = [](const Field* field) {
      return field != nullptr ? static_cast<double>(field->rows_ready) * field->size().width : 0;
    };
    return std::max(samples_ready(shown_), samples_ready(filling_)) /
           static_cast<double>(sampling_.field_size(view_->size).area());
  }

  Device& device_;
  const KernelVariant& kernel_;
  Escaper escaper_;
  Buffer<uint32_t> palette_;
  std::string palette_name_;
  std::optional<View> view_;
  Sampling sampling_;
  Look look_;
  bool progressive_ = false;

  Field finest_;
  std::array<Field, 2> rough_;  ///< rough passes take turns in these
  Field* shown_ = nullptr;      ///< the finest complete field
  Field* filling_ = nullptr;    ///< the one after it
  std::optional<Tally> tally_;
  bool unseen_ = false;
  int rows_resolved_ = 0;
  std::optional<Stopwatch> resolving_;  ///< a resolve has ended when the next advance begins
  double resolve_ms_ = 0;
  double work_since_resolve_ms_ = 0;
  double pass_ms_ = 0;
  double ms_per_sample_ = 2e-5;
};

}  // namespace

std::unique_ptr<Example> make_renderer(Device& device, const KernelVariant& kernel) {
  return std::make_unique<Renderer>(device, kernel);
}

}  // namespace hatviz::mandel

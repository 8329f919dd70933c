// What each view draws over the photo.
#include <cmath>
#include <numbers>

#include "app/examples/detect/detect.hpp"
#include "kernels/detect/plan.hpp"

namespace hatviz::detect {
namespace {

constexpr uint32_t kFoundColour = 0xFF4CBAFA;
constexpr uint32_t kHitColour = 0x00FFD060;
constexpr uint32_t kAddedColour = 0x00FFFFFF;
constexpr uint32_t kSubtractedColour = 0x00FF7820;

uint32_t with_alpha(uint32_t colour, double alpha) {
  return colour | static_cast<uint32_t>(255 * std::clamp(alpha, 0.02, 1.0)) << 24;
}

class Overlay {
 public:
  explicit Overlay(const DetectView& view) : view_(view) {}

  /// In pixels of the photo.
  void add(Point centre, Point size, int kind, uint32_t colour, double stroke = 1, bool is_tilted = false) {
    const auto screen = [&](double length) { return static_cast<float>(length / view_.step); };
    shapes.push_back({screen(centre.x) + view_.shift_x, screen(centre.y) + view_.shift_y, screen(size.x / 2),
                      screen(size.y / 2), static_cast<float>(stroke), is_tilted ? 1 : 0, kind, colour});
  }
  void add(const Box& box, int kind, uint32_t colour, double stroke = 1) {
    add({box.x + box.width / 2.0, box.y + box.height / 2.0}, {1.0 * box.width, 1.0 * box.height}, kind,
        colour, stroke);
  }

  void add_features(const Cascade& cascade, const Stage& stage, const Box& face) {
    const double alpha = 1.15 / std::sqrt(static_cast<double>(stage.trees.size()) + 2);
    for (const Tree& tree : stage.trees) {
      const Feature& feature = cascade.features[tree.nodes[0].feature];
      if (!cascade.is_lbp) {
        for (size_t k = 0; k < 3 && feature.weights[k] != 0; ++k)
          add_part(feature.boxes[k], feature.is_tilted, cascade.window, face,
                   with_alpha(feature.weights[k] > 0 ? kAddedColour : kSubtractedColour, alpha));
        continue;
      }
      const auto [x, y, width, height] = feature.boxes[0];
      for (int cell = 0; cell < 9; ++cell)
        add_part({x + cell % 3 * width, y + cell / 3 * height, width, height}, false, cascade.window, face,
                 with_alpha(cell == 4 ? kAddedColour : kSubtractedColour, alpha / (cell == 4 ? 1 : 2)));
    }
  }

  std::vector<DetectShape> shapes;

 private:
  /// A tilted box hangs from its top corner, and each of its units is a pixel's diagonal.
  void add_part(const Box& box, bool is_tilted, Size window, const Box& face, uint32_t colour) {
    const double scale = std::max(1.0 * face.width / window.width, 1.0 * face.height / window.height);
    const Point middle =
        is_tilted ? Point{box.x + (box.width - box.height) / 2.0, box.y + (box.width + box.height) / 2.0}
                  : Point{box.x + box.width / 2.0, box.y + box.height / 2.0};
    const double unit = is_tilted ? std::numbers::sqrt2 * scale : scale;
    for (const int kind : {DETECT_FILL, DETECT_OUTLINE})
      add({face.x + scale * middle.x, face.y + scale * middle.y}, {unit * box.width, unit * box.height}, kind,
          colour, 1, is_tilted);
  }

  const DetectView& view_;
};

}  // namespace

DetectView view_of(const Scene& scene, Size photo, const Cascade& cascade) {
  const auto& shown = scene.params.get<std::string>("view");
  const double zoom = scene.params.number("zoom");
  const double scale =
      zoom * std::min(1.0 * scene.size.width / photo.width, 1.0 * scene.size.height / photo.height);
  return {photo.width,
          photo.height,
          static_cast<float>((scene.size.width - scale * photo.width) / 2 -
                             scene.params.number("pan-x") * zoom * scene.size.height),
          static_cast<float>((scene.size.height - scale * photo.height) / 2 +
                             scene.params.number("pan-y") * zoom * scene.size.height),
          static_cast<float>(1 / scale),
          shown == "boxes"  ? 1
          : shown == "heat" ? 0.55F
                            : 0.75F,
          shown == "heat" ? static_cast<float>(cascade.stages.size()) : 0,
          heat_grid(photo)};
}

std::vector<DetectShape> shapes_of(const Scene& scene, const DetectView& view, const Cascade& cascade,
                                   std::span<const Box> hits, std::span<const Detection> detections) {
  const auto& shown = scene.params.get<std::string>("view");
  const double stroke = std::max(2.0, std::round(std::min(scene.size.width, scene.size.height) / 400.0));
  Overlay overlay(view);
  for (const Detection& found : detections) {
    if (scene.params.get<bool>("blur")) overlay.add(found.box, DETECT_BLUR, 0);
  }
  for (size_t i = 0; shown == "hits" && i < hits.size(); ++i)
    overlay.add(hits[i], DETECT_OUTLINE, with_alpha(kHitColour, 0.7));
  if (shown == "features") {
    // With nothing found, the window is shown in the middle of the photo.
    const int scale = std::max(
        1, std::min(view.photo_width / cascade.window.width, view.photo_height / cascade.window.height) / 2);
    const Size size{scale * cascade.window.width, scale * cascade.window.height};
    const Box face = detections.empty() ? Box{(view.photo_width - size.width) / 2,
                                              (view.photo_height - size.height) / 2, size.width, size.height}
                                        : std::ranges::max(detections, {}, &Detection::neighbours).box;
    overlay.add_features(
        cascade,
        cascade
            .stages[std::min(static_cast<size_t>(scene.params.number("stage")), cascade.stages.size() - 1)],
        face);
  }
  for (const Detection& found : detections) {
    if (!scene.params.get<bool>("blur"))
      overlay.add(found.box, DETECT_OUTLINE, kFoundColour, shown == "heat" ? 1 : stroke);
  }
  return std::move(overlay.shapes);
}

}  // namespace hatviz::detect

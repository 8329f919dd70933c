#include "app/window/engine/picture.hpp"

#include <algorithm>
#include <cmath>

namespace hatviz {
namespace {

using Layer = Picture::Layer;

std::optional<Placement> place(const std::optional<Layer>& layer, const Example& example,
                               const Scene& wanted) {
  if (!layer || layer->example != &example) return std::nullopt;
  if (layer->scene == wanted) return Placement{.same_look = true};
  return example.navigator->place(layer->scene, wanted);
}

/// The distance between the layer's samples in the wanted scene's pixels; infinite if it is of no use there.
double coarseness_in(const std::optional<Layer>& layer, const Example& example, const Scene& wanted) {
  const auto placement = place(layer, example, wanted);
  if (!layer || !placement || !placement->same_look) return INFINITY;
  const auto& [scale, shift, same_look] = *placement;
  const auto overlap = [](double start, double length, int room) {
    return std::max(0.0, std::min<double>(start + length, room) - std::max(start, 0.0));
  };
  const double visible = overlap(shift.x, layer->scene.size.width * scale, wanted.size.width) *
                         overlap(shift.y, layer->scene.size.height * scale, wanted.size.height);
  if (visible < 0.1 * static_cast<double>(wanted.size.area())) return INFINITY;
  // Resampling loses what supersampling gained.
  return scale == 1 ? layer->progress.coarseness
                    : std::max(1.0, std::max(1.0, layer->progress.coarseness) * scale);
}

}  // namespace

void Picture::accept(const PixelBuffer& buffer, const Example& example, const Scene& scene,
                     const Progress& progress) {
  const double coarseness = coarseness_in(newest_, example, scene);
  const bool keep_newest = !progress.complete && coarseness < progress.coarseness &&
                           coarseness <= coarseness_in(older_, example, scene);
  std::optional<Layer>& spare = keep_newest ? older_ : newest_;
  if (!spare || spare->texture.size() != buffer.size()) spare = Layer{gl::Texture(buffer.size())};
  buffer.copy_to(spare->texture);
  spare->example = &example;
  spare->scene = scene;
  spare->progress = progress;
  if (keep_newest) newest_.swap(older_);
  ++count_;
}

double Picture::coarseness(const Example& example, const Scene& wanted) const {
  return std::min(coarseness_in(newest_, example, wanted), coarseness_in(older_, example, wanted));
}

std::vector<Picture::Placed> Picture::layers(const Example& example, const Scene& wanted) const {
  if (!newest_) return {};
  const Size size = newest_->texture.size();
  const Placement centred{1,
                          {(wanted.size.width - size.width) / 2.0, (wanted.size.height - size.height) / 2.0}};
  const Placement bottom = place(newest_, example, wanted).value_or(centred);
  std::vector<Placed> placed{{&newest_->texture, bottom.scale, bottom.shift}};
  const auto top = place(older_, example, wanted);
  if (older_ && top && !newest_->progress.complete &&
      coarseness_in(older_, example, wanted) < newest_->progress.coarseness * bottom.scale) {
    placed.push_back({&older_->texture, top->scale, top->shift});
  }
  return placed;
}

}  // namespace hatviz

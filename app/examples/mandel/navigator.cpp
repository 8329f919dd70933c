// Panning, zooming and picking in the complex plane. The centre stays decimal text throughout.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/examples/decimal.hpp"
#include "app/examples/mandel/mandel.hpp"
#include "app/examples/mandel/parameters.hpp"
#include "support/text.hpp"

namespace hatviz::mandel {
namespace {

constexpr double kZoomPerNotch = 1.3;

Point from_middle(const Scene& scene, Point pixel) {
  return {pixel.x - scene.size.width / 2.0, pixel.y - scene.size.height / 2.0};
}

/// Enough to place the centre within a thousandth of a pixel.
int places_for(const Scene& scene) {
  return std::max(0, static_cast<int>(std::ceil(3 - std::log10(pixel_size(scene)))));
}

/// Moves the centre by an offset in the plane, stopping at the edge of the range.
void move_centre(Scene& scene, std::complex<double> offset) {
  for (const auto& [name, step] : {std::pair("re", offset.real()), std::pair("im", offset.imag())}) {
    const Range range = scene.params.find(name)->range;
    const std::string moved = decimal::add(scene.params.get<std::string>(name), step, places_for(scene));
    const double value = decimal::to_double(moved).value();
    const double kept = std::clamp(value, range.low, range.high);
    scene.params.set(name, kept == value ? moved : to_text(kept));
  }
}

class PlaneNavigator final : public Navigator {
 public:
  Params dragged(const Scene& scene, Point offset) const override {
    Scene moved = scene;
    move_centre(moved, std::complex(-offset.x, offset.y) * pixel_size(scene));
    return moved.params;
  }

  Params zoomed(const Scene& scene, Point pointer, double notches) const override {
    const Range range = scene.params.find("zoom")->range;
    const double zoom = scene.params.number("zoom") * std::pow(kZoomPerNotch, notches);
    Scene moved = scene;
    moved.params.set("zoom", fmt::format("{:.5g}", std::clamp(zoom, range.low, range.high)));
    const Point offset = from_middle(scene, pointer);
    move_centre(moved, std::complex(offset.x, -offset.y) * (pixel_size(scene) - pixel_size(moved)));
    return moved.params;
  }

  std::optional<Placement> place(const Scene& drawn, const Scene& wanted) const override {
    if (drawn.params["julia"] != wanted.params["julia"]) return std::nullopt;
    const auto pixels_apart = [&](std::string_view name) {
      return decimal::difference(drawn.params.get<std::string>(name), wanted.params.get<std::string>(name)) /
             pixel_size(wanted);
    };
    const double scale = pixel_size(drawn) / pixel_size(wanted);
    Params same_viewpoint = drawn.params;
    for (const char* name : {"re", "im", "zoom"})
      same_viewpoint.set(name, wanted.params.get<std::string>(name));
    return Placement{scale,
                     {(wanted.size.width - drawn.size.width * scale) / 2 + pixels_apart("re"),
                      (wanted.size.height - drawn.size.height * scale) / 2 - pixels_apart("im")},
                     same_viewpoint == wanted.params && look_of(drawn) == look_of(wanted)};
  }

  std::string name_view(const Params& params) const override {
    const bool is_julia = params.get<bool>("julia");
    return fmt::format("{}{:.2f}, {:.2f} at {}×", is_julia ? "Julia " : "",
                       params.number(is_julia ? "julia-re" : "re"),
                       params.number(is_julia ? "julia-im" : "im"), brief_number(params.number("zoom")));
  }

  std::string_view pick_help() const override { return "Julia set of this point, and back"; }

  Params picked(const Scene& scene, Point pointer, const Params* origin) const override {
    const Params& params = scene.params;
    if (params.get<bool>("julia") && origin != nullptr && !origin->get<bool>("julia")) {
      Assignments back{{"julia", "false"}};
      for (const char* name : {"re", "im", "zoom"}) back.emplace_back(name, origin->get<std::string>(name));
      return info().assign(params, back);
    }
    if (params.get<bool>("julia")) {
      return info().assign(params, {{"julia", "false"},
                                    {"re", to_text(params["julia-re"])},
                                    {"im", to_text(params["julia-im"])},
                                    {"zoom", "8"}});
    }
    Scene there = scene;
    const Point offset = from_middle(scene, pointer);
    move_centre(there, std::complex(offset.x, -offset.y) * pixel_size(scene));
    const Range range = params.find("julia-re")->range;
    const auto constant = [&](std::string_view name) {
      return to_text(std::clamp(there.params.number(name), range.low, range.high));
    };
    return info().assign(params,
                         {{"julia", "true"}, {"julia-re", constant("re")}, {"julia-im", constant("im")}});
  }

  std::optional<Preview> preview(const Scene& scene, Point pointer) const override {
    if (scene.params.get<bool>("julia")) return std::nullopt;
    const Params params =
        info().assign(picked(scene, pointer, nullptr),
                      {{"max-iter", "500"}, {"samples", "2"}, {"precision", "float"}, {"zoom", "1.5"}});
    const double im = params.number("julia-im");
    return Preview{
        params, "Julia",
        fmt::format("{:.4f} {} {:.4f}i", params.number("julia-re"), im < 0 ? '-' : '+', std::abs(im))};
  }
};

}  // namespace

const Navigator& navigator() {
  static const PlaneNavigator instance;
  return instance;
}

}  // namespace hatviz::mandel

#include "app/examples/mandel/parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/examples/mandel/palettes.hpp"
#include "support/error.hpp"

namespace hatviz::mandel {
namespace {

using Kind = Parameter::Kind;

/// Float would look right much deeper, but beyond this a tenth of the counts near the boundary differ from
/// double's.
constexpr double kFinestFloatPixel = 0x1p-11;

/// Counts near the boundary grow about with the square of the depth. It is a formula, not a search, so that
/// the same parameters give the same picture at every size and on every device.
uint32_t automatic_limit(double zoom) {
  const double depth = std::max(0.0, std::log10(zoom));
  return 100 * static_cast<uint32_t>(std::lround(10 + 4 * depth * depth));
}

/// The size of the numbers that must tell neighbouring pixels apart.
double magnitude(std::complex<double> centre) {
  return std::max({1.0, std::abs(centre.real()) / 2, std::abs(centre.imag()) / 2});
}

}  // namespace

std::span<const Parameter> parameters() {
  // clang-format off
  static const std::vector<Parameter> table{
      {.name = "re", .label = "Real", .group = "View", .kind = Kind::decimal, .initial = "-0.7", .range = {-100, 100},
       .help = "The real part of the centre"},
      {.name = "im", .label = "Imaginary", .group = "View", .kind = Kind::decimal, .initial = "0", .range = {-100, 100},
       .help = "The imaginary part of the centre"},
      {.name = "zoom", .label = "Zoom", .group = "View", .kind = Kind::decimal, .initial = "1.55",
       .range = {0.01, 1e15}, .slider = {0.5, 1e13}, .logarithmic = true,
       .help = "The picture is 4 / zoom high"},
      {.name = "julia", .label = "Julia set", .group = "View", .kind = Kind::boolean, .initial = "false",
       .help = "Draw the Julia set of one point of the Mandelbrot set"},
      {.name = "julia-re", .label = "c real", .group = "View", .initial = "-0.8", .range = {-4, 4}, .slider = {-2, 1},
       .help = "The real part of the Julia set's constant", .needs = "julia"},
      {.name = "julia-im", .label = "c imaginary", .group = "View", .initial = "0.156", .range = {-4, 4},
       .slider = {-1.2, 1.2}, .help = "The imaginary part of the Julia set's constant", .needs = "julia"},

      {.name = "max-iter", .label = "Iterations", .group = "Detail", .kind = Kind::integer, .initial = "auto",
       .range = {1, kLargestLimit}, .slider = {10, 1e6}, .logarithmic = true, .takes_auto = true,
       .help = "A point that lasts this long counts as inside; auto grows with the zoom"},
      {.name = "escape-radius", .label = "Radius", .group = "Detail", .initial = "256", .range = {2, 1e9},
       .slider = {2, 1e4}, .logarithmic = true, .help = "An orbit has escaped beyond this; below 16, bands show"},
      {.name = "samples", .label = "Samples", .group = "Detail", .kind = Kind::integer, .initial = "2",
       .range = {1, 16}, .slider = {1, 6}, .help = "Each pixel is the mean, in linear light, of N x N samples"},
      {.name = "precision", .label = "Precision", .group = "Detail", .kind = Kind::choice, .initial = "auto",
       .choices = {"auto", "float", "double"}, .help = "The arithmetic; auto takes float while it is fine enough"},

      {.name = "palette", .label = "Palette", .group = "Colour", .kind = Kind::choice, .initial = "nocturne",
       .choices = palette_names(), .help = "The cycle of colours", .swatch = palette_swatch},
      {.name = "density", .label = "Density", .group = "Colour", .initial = "1", .range = {0.001, 100},
       .slider = {0.05, 20}, .logarithmic = true, .help = "How fast the colours change with the count"},
      {.name = "offset", .label = "Offset", .group = "Colour", .initial = "0", .range = {0, 1}, .slider = {0, 1},
       .unit = "cycles", .help = "Where in the palette the colours start"},
      {.name = "cycle", .label = "Cycle", .group = "Colour", .initial = "0", .range = {-10, 10}, .slider = {-0.5, 0.5},
       .unit = "cycles a second", .help = "Moves the colours with time"},
      {.name = "relief", .label = "Relief", .group = "Colour", .initial = "0.7", .range = {0, 1}, .slider = {0, 1},
       .help = "Slope shading: lights the counts as a landscape"},
      {.name = "light", .label = "Light", .group = "Colour", .initial = "125", .range = {0, 360}, .slider = {0, 360},
       .unit = "degrees", .help = "Where the light comes from, anticlockwise from the right"},
      {.name = "outline", .label = "Outline", .group = "Colour", .initial = "0.12", .range = {0, 8}, .slider = {0, 1},
       .unit = "pixels", .help = "Darkens the colours this near the set, which draws its filaments"},
  };
  // clang-format on
  return table;
}

double pixel_size(const Scene& scene) {
  return 4 / (scene.params.number("zoom") * scene.size.height);
}

View view_of(const Scene& scene) {
  const Params& params = scene.params;
  View view{.size = scene.size,
            .centre = {params.number("re"), params.number("im")},
            .pixel_size = pixel_size(scene),
            .escape_radius = params.number("escape-radius")};
  view.limit = params.is_auto("max-iter") ? automatic_limit(params.number("zoom"))
                                          : static_cast<uint32_t>(params.get<int64_t>("max-iter"));
  if (params.get<bool>("julia")) view.julia = {params.number("julia-re"), params.number("julia-im")};
  const auto& precision = params.get<std::string>("precision");
  const bool float_will_do = view.pixel_size >= kFinestFloatPixel * magnitude(view.centre);
  const bool is_float = precision == "float" || (precision == "auto" && float_will_do);
  view.precision = is_float ? Precision::float32 : Precision::float64;
  return view;
}

Sampling sampling_of(const Params& params) {
  return {.samples_per_pixel = static_cast<int>(params.get<int64_t>("samples"))};
}

Look look_of(const Scene& scene) {
  const Params& params = scene.params;
  return {.density = params.number("density"),
          .offset = params.number("offset") + params.number("cycle") * scene.time,
          .relief = params.number("relief"),
          .light_degrees = params.number("light"),
          .outline = params.number("outline")};
}

void follow(Params& params, const Assignments& assigned) {
  const auto given = [&](std::string_view name) {
    return std::any_of(assigned.begin(), assigned.end(),
                       [&](const auto& value) { return value.first == name; });
  };
  if (!given("julia") && (given("julia-re") || given("julia-im")) && !params.get<bool>("julia")) {
    params.set("julia", "true");
  } else if (!given("julia")) {
    return;
  }
  // The two kinds of set live in different planes, so a view of one means nothing in the other.
  for (const std::string_view name : {"re", "im", "zoom"}) {
    if (!given(name)) params.reset(name);
  }
  if (!given("re") && params.get<bool>("julia")) params.set("re", "0");
}

void validate(const Scene& scene) {
  const Sampling sampling = sampling_of(scene.params);
  const size_t samples = sampling.field_size(scene.size).area();
  if (samples <= kMostSamples) return;
  throw InputError(fmt::format("{}x{} pixels with --samples {} are {} samples; the range is 1 to {}",
                               scene.size.width, scene.size.height, sampling.samples_per_pixel, samples,
                               kMostSamples));
}

std::string caveat(const Scene& scene) {
  const View view = view_of(scene);
  const bool is_float = view.precision == Precision::float32;
  if (view.pixel_size >= (is_float ? 0x1p-23 : 0x1p-52) * magnitude(view.centre)) return "";
  return is_float ? "the pixels are finer than float can tell apart, so the picture is blocky. Use "
                    "--precision auto"
                  : "the pixels are finer than double can tell apart, so the picture is blocky. Zoom out";
}

}  // namespace hatviz::mandel

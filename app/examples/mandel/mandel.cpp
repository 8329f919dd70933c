#include "app/examples/mandel/mandel.hpp"

#include "app/examples/mandel/parameters.hpp"
#include "kernels/mandel/escape.hpp"

namespace hatviz::mandel {
namespace {

std::span<const Place> places() {
  static const std::vector<Place> table{
      {"The whole set", {}},
      {"Seahorse valley", {{"re", "-0.7453"}, {"im", "0.1127"}, {"zoom", "420"}, {"palette", "lagoon"}}},
      {"Elephant valley", {{"re", "0.28693"}, {"im", "0.01429"}, {"zoom", "2600"}, {"palette", "ember"}}},
      {"Triple spiral", {{"re", "-0.0865"}, {"im", "0.6555"}, {"zoom", "330"}, {"palette", "orchid"}}},
      {"A copy on the needle", {{"re", "-1.7625"}, {"im", "0"}, {"zoom", "70"}, {"palette", "glacier"}}},
      {"Deep in the valley",
       {{"re", "-0.743643887037151"}, {"im", "0.131825904205330"}, {"zoom", "1e7"}, {"palette", "copper"}}},
      {"Julia: dragons", {{"julia-re", "-0.8"}, {"julia-im", "0.156"}, {"palette", "aurora"}}},
      {"Julia: whorls", {{"julia-re", "0.285"}, {"julia-im", "0.01"}, {"palette", "ink"}}},
  };
  return table;
}

}  // namespace

const ExampleInfo& info() {
  static const ExampleInfo row{
      .name = "mandel",
      .title = "Mandelbrot set",
      .summary = "the Mandelbrot set and its Julia sets",
      .parameters = parameters(),
      .kernels = variants(),
      .places = places(),
      .navigator = &navigator(),
      .create = make_renderer,
      .follow = follow,
      .validate = validate,
      .caveat = caveat,
      .animates = [](const Params& params) { return params.number("cycle") != 0; },
      .benchmark = run_benchmark,
  };
  return row;
}

}  // namespace hatviz::mandel

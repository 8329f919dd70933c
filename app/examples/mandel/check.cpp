#include "app/examples/mandel/check.hpp"

#include <fmt/core.h>

#include "kernels/mandel/reference.hpp"
#include "support/stopwatch.hpp"

namespace hatviz::mandel {
namespace {

struct Differences {
  int64_t largest = 0;
  size_t beyond_tolerance = 0;
  size_t first = 0;
};

template <class Distance>
Differences compare(std::span<const uint32_t> actual, std::span<const uint32_t> expected, int tolerance,
                    const Distance& distance) {
  if (actual.size() != expected.size()) throw std::logic_error("a result has the wrong size");
  Differences found;
  for (size_t i = 0; i < expected.size(); ++i) {
    const int64_t error = distance(actual[i], expected[i]);
    found.largest = std::max(found.largest, error);
    if (error > tolerance && found.beyond_tolerance++ == 0) found.first = i;
  }
  return found;
}

int64_t count_distance(uint32_t a, uint32_t b) {
  return std::abs(int64_t{a} - int64_t{b});
}

int64_t colour_distance(uint32_t a, uint32_t b) {
  int64_t largest = 0;
  for (const int shift : {0, 8, 16, 24})
    largest = std::max(largest, count_distance(a >> shift & 255, b >> shift & 255));
  return largest;
}

}  // namespace

CheckResult check_picture(const Field& field, const KernelVariant& kernel, const Look& look,
                          const PaletteTable& palette, std::span<const uint32_t> pixels) {
  const Stopwatch watch;
  const reference::Samples samples = reference::escape(field.view, field.sampling, fuses(kernel));
  const std::vector<uint32_t> picture = reference::colour(field.view, field.sampling, samples, look, palette);
  const double sequential_ms = watch.elapsed_ms();

  const std::vector<uint32_t> counts = field.counts.download(field.size().area());
  if (const Differences wrong = compare(counts, samples.counts, 0, count_distance);
      wrong.beyond_tolerance > 0) {
    const auto width = static_cast<size_t>(field.size().width);
    return {false, static_cast<double>(wrong.largest), 0,
            fmt::format("{} of {} counts differ; the first, at sample ({}, {}), is {} and should be {}",
                        wrong.beyond_tolerance, counts.size(), wrong.first % width, wrong.first / width,
                        counts[wrong.first], samples.counts[wrong.first]),
            sequential_ms};
  }
  const Differences colours = compare(pixels, picture, kColourTolerance, colour_distance);
  if (colours.beyond_tolerance > 0) {
    const auto width = static_cast<size_t>(field.view.size.width);
    return {
        false, static_cast<double>(colours.largest), kColourTolerance,
        fmt::format("{} of {} pixels differ; the first, at ({}, {}), is {:08x} and should be {:08x} (ABGR)",
                    colours.beyond_tolerance, pixels.size(), colours.first % width, colours.first / width,
                    pixels[colours.first], picture[colours.first]),
        sequential_ms};
  }
  return {
      true, 0, 0,
      fmt::format("all {} counts are exact, and colours are within {}/255", counts.size(), colours.largest),
      sequential_ms};
}

}  // namespace hatviz::mandel

// The detect example: cascade classifiers, with OpenCV's results.
#pragma once

#include "app/examples/example.hpp"
#include "kernels/detect/grouping.hpp"
#include "kernels/detect/layout.h"

namespace hatviz::detect {

const ExampleInfo& info();
std::unique_ptr<Example> make_runner(Device& device, const KernelVariant& kernel);
Benchmark run_benchmark(const BenchmarkRequest& request);

Search search_of(const Params& params);

/// Where the photo lies in the scene, and how it is toned.
DetectView view_of(const Scene& scene, Size photo, const Cascade& cascade);
/// What is drawn over it.
std::vector<DetectShape> shapes_of(const Scene& scene, const DetectView& view, const Cascade& cascade,
                                   std::span<const Box> hits, std::span<const Detection> detections);

}  // namespace hatviz::detect

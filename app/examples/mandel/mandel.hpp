// The Mandelbrot example's row in the table, and the parts that make it up.
#pragma once

#include "app/examples/example.hpp"

namespace hatviz::mandel {

const ExampleInfo& info();

const Navigator& navigator();
std::unique_ptr<Example> make_renderer(Device& device, const KernelVariant& kernel);
Benchmark run_benchmark(const BenchmarkRequest& request);
/// Of the request's files, or else of the tour.
void measure_deep(Benchmark& result, Device& device, const BenchmarkRequest& request);
std::span<const Place> tour();

}  // namespace hatviz::mandel

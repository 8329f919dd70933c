// hatviz bench.
#include <fmt/core.h>

#include "app/cli/bench_kernels.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/report.hpp"
#include "app/io/json.hpp"
#include "support/error.hpp"
#include "support/machine.hpp"

namespace hatviz {
namespace {

Json optional_json(std::optional<double> value) {
  return value ? Json(*value) : Json();
}

void print(std::FILE* out, const Benchmark& result) {
  fmt::print(out, "{}\n\n", result.subject);
  for (const Benchmark::Timing& timing : result.timings) {
    fmt::print(out, "  {:<40} {:>12} {:>10.2f} {:<9} {}{}\n", timing.name,
               timing.best_ms ? format_ms(*timing.best_ms) : "", timing.rate, timing.unit, timing.device,
               timing.emulated ? " (not a GPU figure)" : "");
  }
  fmt::print(out, "\n");
  for (const Benchmark::Ratio& ratio : result.ratios) {
    const std::string verdict =
        ratio.target ? fmt::format("target {} {:g}: {}", ratio.lower_is_better ? "<=" : ">=", *ratio.target,
                                   ratio.met() ? "met" : "MISSED")
                     : "";
    fmt::print(out, "  {:<62} {:>7.3g}  {}\n", ratio.name, ratio.value, verdict);
  }
  for (const std::string& reason : result.skipped) fmt::print(out, "  skipped {}\n", reason);
}

void print_kernels(std::FILE* out, const Json& kernels) {
  if (kernels.empty()) return;
  fmt::print(out, "Each kernel on {}, at {}\n\n", kernels[0]["backend"].get<std::string>(),
             kernels[0]["problem"].get<std::string>());
  for (const Json& row : kernels) {
    fmt::print(out, "  {:<40} {:>12} {:>10.2f} {:<9} median {:+.0f}%, worst {:+.0f}%{}\n",
               row["kernel"].get<std::string>(), format_ms(row["best_ms"]),
               row["throughput"]["value"].get<double>(), row["throughput"]["unit"].get<std::string>(),
               100 * (row["median_ms"].get<double>() / row["best_ms"].get<double>() - 1),
               100 * (row["max_ms"].get<double>() / row["best_ms"].get<double>() - 1),
               row["emulated"] == true ? " (not a GPU figure)" : "");
  }
  fmt::print(out, "\n");
}

Json to_json(const ExampleInfo& example, const Benchmark& result) {
  Json object{{"example", example.name},
              {"subject", result.subject},
              {"timings", Json::array()},
              {"ratios", Json::array()}};
  for (const Benchmark::Timing& timing : result.timings) {
    object["timings"].push_back({{"name", timing.name},
                                 {"device", timing.device},
                                 {"emulated", timing.emulated},
                                 {"best_ms", optional_json(timing.best_ms)},
                                 {"throughput", {{"value", timing.rate}, {"unit", timing.unit}}}});
  }
  for (const Benchmark::Ratio& ratio : result.ratios) {
    object["ratios"].push_back({{"name", ratio.name},
                                {"value", ratio.value},
                                {"target", optional_json(ratio.target)},
                                {"met", ratio.target ? Json(ratio.met()) : Json()}});
  }
  object["skipped"] = result.skipped;
  return object;
}

}  // namespace

int run_benchmarks(const Options& options) {
  require_json_writable(options);
  if (!options.html.empty()) require_writable(options.html);
  if (same_file(options.html, options.json)) throw InputError("--html and --json name the same file");
  for (const fs::path& input : options.photos) {
    if (same_file(options.html, input) || same_file(options.json, input))
      throw InputError("an output would replace the input");
  }
  BenchmarkRequest request{options.device};
  request.rounds = options.iterations.value_or(request.rounds);
  request.files.assign(options.photos.begin(), options.photos.end());
  std::FILE* out = options.console();
  const auto open_for = [&](Work work) {
    request.device.work = work;
    return open_device(request.device).device;
  };
  const std::shared_ptr<Device> device =
      open_for(options.device.backend == "gl" ? Work::glsl : Work::built_in_kernels);
  Roofs roofs = measure_roofs(*device);
  fmt::print(out, "{} {}\n", device->info().backend, describe(device->info()));
  if (roofs.gb_per_s > 0) {
    fmt::print(out, "Peaks: {} GFLOP/s in float, {} in double, {} GB/s{}\n", format_rate(roofs.float_gflops),
               format_rate(roofs.double_gflops), format_rate(roofs.gb_per_s),
               device->info().emulated ? " (not GPU figures)" : "");
  }

  Json results = Json::array();
  bool correct = true;
  for (const ExampleInfo* example : options.chosen_examples()) {
    if (!request.files.empty() && example != options.example) continue;
    const Work work = example->work_for(Params(example->parameters));
    std::shared_ptr<Device> own;
    try {
      own = work == Work::built_in_kernels && options.device.backend != "gl" ? device : open_for(work);
    } catch (const BackendError& error) {
      if (options.example_is_named) throw;
      fmt::print(out, "\nSkipping {}: {}\n", example->name, error.what());
      continue;
    }
    fmt::print(out, "\nMeasuring {}...\n", example->name);
    std::fflush(out);
    const Json kernels =
        request.files.empty() ? time_kernels(*example, *own, options.iterations) : Json::array();
    print_kernels(out, kernels);
    request.device.work = work;
    Benchmark result = example->benchmark(request);
    if (example == examples().front() && request.files.empty() && !own->info().emulated)
      time_png_encoding(result, *example, *own, request.rounds);
    print(out, result);
    results.emplace_back(to_json(*example, result))["kernels"] = kernels;
    correct &= result.results_correct;
  }
  // On a shared machine one measurement may fall in a busy moment, and a kernel would then pass its roof.
  const Roofs later = measure_roofs(*device);
  for (double Roofs::*peak : {&Roofs::float_gflops, &Roofs::double_gflops, &Roofs::gb_per_s})
    roofs.*peak = std::max(roofs.*peak, later.*peak);
  const DeviceInfo& info = device->info();
  const Json report{{"schema", 1},
                    {"version", program_version()},
                    {"commit", program_commit()},
                    {"hardware",
                     {{"backend", info.backend},
                      {"device", info.name},
                      {"driver", info.driver},
                      {"units", info.units},
                      {"memory_bytes", info.memory_bytes},
                      {"emulated", info.emulated},
                      {"processor", processor_name()}}},
                    {"peaks",
                     {{"float_gflops", roofs.float_gflops},
                      {"double_gflops", roofs.double_gflops},
                      {"gb_per_s", roofs.gb_per_s}}},
                    {"benchmarks", results}};
  write_json(options, print_json(report));
  if (!options.html.empty()) write_file(options.html, bench_page(report));
  return correct ? kExitDone : kExitCheckFailed;
}

}  // namespace hatviz

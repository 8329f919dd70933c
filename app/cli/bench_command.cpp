// hatviz bench.
#include <fmt/core.h>

#include "app/cli/commands.hpp"
#include "app/cli/report.hpp"
#include "app/io/json.hpp"
#include "support/error.hpp"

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
  BenchmarkRequest request{options.device};
  request.rounds = options.iterations.value_or(request.rounds);
  request.files.assign(options.photos.begin(), options.photos.end());
  Json results = Json::array();
  bool correct = true;
  for (const ExampleInfo* example : examples()) {
    if ((options.example_is_named || !request.files.empty()) && example != options.example) continue;
    const std::string& backend = options.device.backend;
    if (const std::string why =
            backend == "auto" ? "" : obstacle_to(example->work_for(Params(example->parameters)), backend);
        !why.empty()) {
      if (options.example_is_named) throw BackendError(fmt::format("cannot use {}: {}", backend, why));
      fmt::print(options.console(), "Skipping {}: {}\n", example->name, why);
      continue;
    }
    fmt::print(options.console(), "Measuring {}, best of {} rounds...\n", example->name, request.rounds);
    std::fflush(options.console());
    const Benchmark result = example->benchmark(request);
    print(options.console(), result);
    results.push_back(to_json(*example, result));
    correct &= result.results_correct;
  }
  write_json(options, print_json({{"schema", 1}, {"benchmarks", results}}));
  return correct ? kExitDone : kExitCheckFailed;
}

}  // namespace hatviz

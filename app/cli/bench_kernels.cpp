#include "app/cli/bench_kernels.hpp"

#include <cmath>

#include "app/cli/report.hpp"
#include "support/stopwatch.hpp"

namespace hatviz {
namespace {

constexpr double kTurnMs = 100;
constexpr double kKernelBudgetMs = 2500;
constexpr size_t kFewestRounds = 3;

struct Competitor {
  const KernelVariant& kernel;
  std::unique_ptr<Example> example;
  std::vector<double> rounds_ms{};  ///< the best of each turn
  double spent_ms = 0;
};

double run_once(Device& device, Example& example) {
  example.restart();
  const auto work = [&] {
    example.advance({});
    device.finish();
  };
  return time_on(device, work).ms;
}

}  // namespace

Json time_kernels(const ExampleInfo& example, Device& device, int rounds) {
  const DeviceInfo& info = device.info();
  Trial trial = timed_trial(example, info);
  if (!info.has_fp64) std::erase(trial.values, Assignments::value_type("precision", "double"));
  std::vector<Competitor> field;
  for (const KernelVariant& kernel : example.kernels) {
    if (kernel.grade == KernelVariant::Grade::wrong || !kernel.runs_on(info)) continue;
    Example& runner = *field.emplace_back(Competitor{kernel, example.create(device, kernel)}).example;
    runner.configure(trial.scene_of(example), false);
    run_once(device, runner);  // the warm-up
  }
  for (int round = 0; round < rounds; ++round) {
    for (Competitor& competitor : field) {
      if (competitor.spent_ms > kKernelBudgetMs && competitor.rounds_ms.size() >= kFewestRounds) continue;
      const Stopwatch turn;
      double& best_ms = competitor.rounds_ms.emplace_back(INFINITY);
      while (turn.elapsed_ms() < kTurnMs) best_ms = std::min(best_ms, run_once(device, *competitor.example));
      competitor.spent_ms += turn.elapsed_ms();
    }
  }
  std::vector<std::string> problem;
  if (!example.has_ladder()) problem.push_back(to_text(trial.size));
  for (const auto& [name, text] : trial.values) problem.push_back(std::string(name) + "=" + text);
  Json rows = Json::array();
  for (const Competitor& competitor : field) {
    const Measurement measured = competitor.example->measure();
    const Spread spread = spread_of(competitor.rounds_ms);
    const bool has_flops = measured.flops > 0;
    rows.push_back({{"kernel", competitor.kernel.name},
                    {"backend", info.backend},
                    {"device", info.name},
                    {"emulated", info.emulated},
                    {"problem", join(problem, " ")},
                    {"best_ms", spread.min},
                    {"median_ms", spread.median},
                    {"max_ms", spread.max},
                    {"rounds_ms", competitor.rounds_ms},
                    {"throughput", {{"value", 1e3 * measured.work / spread.min}, {"unit", measured.unit}}},
                    {"gflops", has_flops ? Json(measured.flops / spread.min / 1e6) : Json()},
                    {"flops_per_byte", has_flops ? Json(measured.flops / measured.bytes) : Json()}});
  }
  return rows;
}

}  // namespace hatviz

#include "app/cli/ladder_report.hpp"

#include <fmt/core.h>

#include <map>

#include "support/text.hpp"

namespace hatviz {
namespace {

double rate_of(const Report& report, double ms) {
  return 1e3 * report.measurement.work / ms;
}

void print_table(std::FILE* out, const Report& report) {
  constexpr std::string_view kRow = "  {:<22} {:>11} {:>9} {:>9} {:>8} {:>5}{}\n";
  fmt::print(out, "\n");
  fmt::print(out, kRow, "kernel", "time", report.measurement.unit, "speed-up", "error", "runs", "");
  const auto print_row = [&](std::string_view name, double ms, const std::optional<CheckResult>& check,
                             size_t runs) {
    fmt::print(out, kRow, name, format_ms(ms), format_rate(rate_of(report, ms)),
               report.sequential_ms ? format_rate(*report.sequential_ms / ms) + "x" : "-",
               check ? fmt::format("{:.1e}", check->max_error) : "-", runs,
               check && !check->passed ? "  WRONG" : "");
  };
  if (report.sequential_ms) print_row("sequential, float64", *report.sequential_ms, {}, 1);
  std::map<std::string, std::vector<std::string>> skipped;
  for (const Rung& rung : report.rungs) {
    if (rung.obstacle.empty()) {
      print_row(rung.kernel->name, spread_of(rung.run_ms).median, rung.check, rung.run_ms.size());
    } else {
      skipped[rung.obstacle].emplace_back(rung.kernel->name);
    }
  }
  fmt::print(out, "\n");
  for (const auto& [why, names] : skipped) fmt::print(out, "  skipped {}: {}\n", join(names, ", "), why);
}

}  // namespace

void print_ladder(std::FILE* out, const Report& report) {
  const double ms = spread_of(report.run_ms).median;
  if (report.rungs.size() > 1) {
    print_table(out, report);
  } else if (report.sequential_ms) {
    fmt::print(out, "  {}x the speed of the sequential version, which took {} in float64\n",
               format_rate(*report.sequential_ms / ms), format_ms(*report.sequential_ms));
  }
  if (report.copy_rate) {
    fmt::print(out, "  a plain copy moves {} GB/s, and {} reaches {:.0f}% of that\n",
               format_rate(*report.copy_rate), report.kernel, 100 * rate_of(report, ms) / *report.copy_rate);
  }
}

void add_ladder(Json& result, const Report& report) {
  const auto speedup = [&](double ms) {
    return report.sequential_ms ? Json(*report.sequential_ms / ms) : Json();
  };
  result["sequential_ms"] = report.sequential_ms ? Json(*report.sequential_ms) : Json();
  result["speedup"] = speedup(spread_of(report.run_ms).median);
  if (report.copy_rate) result["copy_gb_per_s"] = *report.copy_rate;
  for (const Rung& rung : report.rungs) {
    if (!rung.obstacle.empty()) {
      result["skipped"].push_back({{"kernel", rung.kernel->name}, {"reason", rung.obstacle}});
      continue;
    }
    const double ms = spread_of(rung.run_ms).median;
    result["ladder"].push_back({{"kernel", rung.kernel->name},
                                {"median_ms", ms},
                                {"runs", rung.run_ms.size()},
                                {"throughput", rate_of(report, ms)},
                                {"speedup", speedup(ms)},
                                {"max_error", rung.check ? Json(rung.check->max_error) : Json()},
                                {"passed", rung.check ? Json(rung.check->passed) : Json()}});
  }
}

}  // namespace hatviz

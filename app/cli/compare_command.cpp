// hatviz compare.
#include <fmt/core.h>

#include <cmath>

#include "app/cli/commands.hpp"
#include "app/cli/report.hpp"
#include "app/io/json.hpp"
#include "support/error.hpp"

namespace hatviz {
namespace {

struct KernelTime {
  std::string name;  ///< with its example and back end
  std::string problem;
  std::string device;
  double best_ms;
  double noise;  ///< how much slower than the best a typical round was
};

struct BenchFile {
  std::vector<KernelTime> kernels;
  double peak = 0;

  const KernelTime* find(const std::string& name) const {
    const auto found = std::find_if(kernels.begin(), kernels.end(),
                                    [&](const KernelTime& kernel) { return kernel.name == name; });
    return found != kernels.end() ? &*found : nullptr;
  }
};

const Json& member_of(const Json& object, std::string_view key) {
  const Json* member = find_member(object, key);
  if (member == nullptr) throw InputError(fmt::format("it has no '{}'", key));
  return *member;
}

std::string text_in(const Json& object, std::string_view key) {
  return printable(scalar_text(member_of(object, key), key), 200);
}

double positive(const Json& value, std::string_view key) {
  const double number = parse_real(scalar_text(value, key)).value_or(0);
  if (!(number > 0)) throw InputError(fmt::format("'{}' is not a positive number", key));
  return number;
}

/// A file from before `kernels` has only `timings`, which are read as they are, with no spread.
void read_benchmark(const Json& benchmark, BenchFile& file) {
  const std::string example = text_in(benchmark, "example");
  const Json* kernels = find_member(benchmark, "kernels");
  for (const Json& row : kernels != nullptr ? *kernels : Json::array()) {
    const double best_ms = positive(member_of(row, "best_ms"), "best_ms");
    file.kernels.push_back(
        {fmt::format("{} {} on {}", example, text_in(row, "kernel"), text_in(row, "backend")),
         text_in(row, "problem"), text_in(row, "device"), best_ms,
         std::max(0.0, positive(member_of(row, "median_ms"), "median_ms") / best_ms - 1)});
  }
  if (kernels != nullptr && !kernels->empty()) return;
  for (const Json& row : member_of(benchmark, "timings")) {
    if (member_of(row, "best_ms").is_null()) continue;
    file.kernels.push_back({example + " " + text_in(row, "name"), "", text_in(row, "device"),
                            positive(member_of(row, "best_ms"), "best_ms"), 0});
  }
}

BenchFile load_bench_file(const fs::path& path) {
  const std::string bytes = read_file(path, 64 << 20);
  try {
    const Json report = parse_json_object(bytes);
    if (text_in(report, "schema") != "1")
      throw InputError(
          fmt::format("its schema is {}, and this hatviz reads 1. Update hatviz", text_in(report, "schema")));
    BenchFile file;
    for (const Json& benchmark : member_of(report, "benchmarks")) read_benchmark(benchmark, file);
    if (file.kernels.empty()) throw InputError("it holds no timings");
    if (const Json* peaks = find_member(report, "peaks"))
      file.peak = parse_real(text_in(*peaks, "float_gflops")).value_or(0);
    return file;
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read the benchmark '{}': {}", path.string(), error.what()));
  }
}

std::string markdown_text(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (std::string_view("\\`*[]<>|&").find(letter) != std::string_view::npos) result += '\\';
    result += letter;
  }
  return result;
}

}  // namespace

int compare_benchmarks(const Options& options) {
  if (options.photos.size() != 2)
    throw InputError("compare takes two files that 'hatviz bench --json' wrote: the old, then the new");
  require_json_writable(options);
  for (const fs::path& input : options.photos) {
    if (same_file(input, options.json)) throw InputError("--json would replace the input");
  }
  const BenchFile before = load_bench_file(options.photos[0]);
  const BenchFile after = load_bench_file(options.photos[1]);
  std::FILE* out = options.console();
  const auto print_row = [&](const std::array<std::string, 6>& cells) {
    if (options.is_markdown) {
      fmt::print(out, "| {} | {} | {} | {} | {} | {} |\n", markdown_text(cells[0]), cells[1], cells[2],
                 cells[3], cells[4], cells[5]);
    } else {
      fmt::print(out, "{}\n",
                 trim(fmt::format("{:<44} {:>10} {:>10} {:>8} {:>6}  {}", cells[0], cells[1], cells[2],
                                  cells[3], cells[4], cells[5])));
    }
  };
  print_row({"kernel", "old", "new", "change", "noise", "verdict"});
  if (options.is_markdown) fmt::print(out, "|---|--:|--:|--:|--:|---|\n");

  std::set<std::string> warnings;
  Json rows = Json::array();
  int slower = 0;
  for (const KernelTime& old : before.kernels) {
    const KernelTime* now = after.find(old.name);
    if (now != nullptr && now->device != old.device)
      warnings.insert(fmt::format("the devices differ: {} and {}", old.device, now->device));
    if (now == nullptr || now->problem != old.problem) {
      print_row({old.name, format_ms(old.best_ms), "", "", "",
                 now == nullptr ? "only in the old" : "another problem"});
      continue;
    }
    // The FMA loop is the same code in any build, so its change is the machine's. That explains a change in
    // the same direction.
    const double ratio = now->best_ms / old.best_ms;
    const double machine =
        now->device == old.device && before.peak > 0 && after.peak > 0 ? before.peak / after.peak : 1;
    const double noise = std::max({old.noise, now->noise, (ratio > 1 ? machine : 1 / machine) - 1});
    const double bar = 1 + std::max(options.threshold_percent / 100, noise);
    const char* verdict = ratio > bar                                   ? "SLOWER"
                          : 1 / ratio > bar                             ? "faster"
                          : ratio > 1 + options.threshold_percent / 100 ? "too noisy to tell"
                                                                        : "";
    slower += ratio > bar ? 1 : 0;
    print_row({old.name, format_ms(old.best_ms), format_ms(now->best_ms),
               fmt::format("{:+.1f}%", 100 * (ratio - 1)), fmt::format("{:.0f}%", 100 * noise), verdict});
    rows.push_back({{"name", old.name},
                    {"old_ms", old.best_ms},
                    {"new_ms", now->best_ms},
                    {"change", ratio - 1},
                    {"noise", noise},
                    {"slower", ratio > bar}});
  }
  for (const KernelTime& now : after.kernels) {
    if (before.find(now.name) == nullptr)
      print_row({now.name, "", format_ms(now.best_ms), "", "", "only in the new"});
  }
  if (rows.empty() && !before.kernels.empty() && !after.kernels.empty() &&
      before.kernels[0].device != after.kernels[0].device)
    warnings.insert(
        fmt::format("the devices differ: {} and {}", before.kernels[0].device, after.kernels[0].device));
  if (rows.empty()) warnings.insert("the two files have no kernel in common");
  fmt::print(out, "\n{} of {} kernels are slower by more than both {:g}% and the noise.\n", slower,
             rows.size(), options.threshold_percent);
  std::fflush(out);
  for (const std::string& warning : warnings) {
    warn(warning);
    if (options.is_markdown) fmt::print(out, "\n**Warning:** {}.\n", markdown_text(warning));
  }
  write_json(options,
             print_json({{"schema", 1}, {"slower", slower}, {"kernels", rows}, {"warnings", warnings}}));
  return slower > 0 ? kExitCheckFailed : kExitDone;
}

}  // namespace hatviz

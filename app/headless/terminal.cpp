#include "app/headless/terminal.hpp"

#include <fmt/core.h>

#include "app/examples/ladder.hpp"
#include "app/headless/progress_bar.hpp"
#include "support/error.hpp"
#include "support/timeline.hpp"

namespace hatviz {
namespace {

constexpr double kQuietMs = 500;
/// Unless --iterations is given, a rung of the whole ladder stops after this long.
constexpr double kRungMs = 1000;

class Climb {
 public:
  Climb(const Options& options, HeadlessRenderer& renderer)
      : options_(options),
        renderer_(renderer),
        report_(renderer.report),
        ladder_(*renderer.example().ladder()) {}

  void run() {
    const KernelVariant& chosen = *options_.example->find_kernel(report_.kernel);
    report_.size_text = ladder_.size_text();
    print_settings(options_, report_.size_text, options_.runs_all_kernels() ? "all" : report_.kernel);
    if (options_.check || !options_.skips_sequential) {
      ProgressBar bar(kQuietMs, true);
      report_.sequential_ms =
          ladder_.run_sequential([&](double fraction) { bar.show(fraction, "sequential"); });
    }
    if (options_.runs_all_kernels()) {
      for (const KernelVariant& kernel : options_.example->kernels) {
        if (kernel.grade != KernelVariant::Grade::wrong) add_rung(kernel);
      }
      ladder_.use(chosen);
      ladder_.run();
    } else {
      report_.rungs.push_back(time(chosen));
    }
    report_.copy_rate = ladder_.measure_copy();
    summarise(chosen);
    write_csv();
  }

 private:
  void add_rung(const KernelVariant& kernel) {
    Rung rung{&kernel, std::string(kernel.obstacle_on(report_.device))};
    try {
      if (rung.obstacle.empty()) ladder_.use(kernel);
    } catch (const InputError& error) {
      rung.obstacle = error.what();
    } catch (const OutOfMemory& error) {
      rung.obstacle = error.what();
    }
    report_.rungs.push_back(rung.obstacle.empty() ? time(kernel) : rung);
  }

  Rung time(const KernelVariant& kernel) {
    const auto runs = static_cast<size_t>(options_.runs());
    const bool is_bounded = options_.runs_all_kernels() && !options_.iterations;
    const auto run_once = [&] {
      const timeline::Span frame(timeline::Track::frames, "frame");
      return time_on(renderer_.device(), [&] { ladder_.run(); });
    };
    Rung rung{&kernel};
    ProgressBar bar(kQuietMs, !options_.verbose && !is_bounded);
    // A warm-up that outlasts the limit on the CPU has nothing left to warm, so it counts.
    std::optional<Timed> first;
    if (runs > 1) first = run_once();
    if (first && !(is_bounded && report_.device.is_host && first->ms > kRungMs)) first.reset();
    for (double total_ms = 0; rung.run_ms.size() < runs && !(is_bounded && total_ms > kRungMs);) {
      const Timed timed = first ? *first : run_once();
      total_ms += rung.run_ms.emplace_back(timed.ms);
      if (kernel.name == report_.kernel) report_.last_run = timed.activity;
      if (options_.verbose) {
        fmt::print(options_.console(), "{}run {}: {:.3f} ms\n",
                   options_.runs_all_kernels() ? fmt::format("{} ", kernel.name) : "", rung.run_ms.size(),
                   timed.ms);
      } else {
        const double done = static_cast<double>(rung.run_ms.size()) / static_cast<double>(runs);
        bar.show(is_bounded ? std::clamp(total_ms / kRungMs, done, 1.0) : done, kernel.name);
      }
    }
    if (report_.sequential_ms) rung.check = renderer_.example().check({});
    return rung;
  }

  /// The report's own figures are the chosen kernel's, and its check fails if any rung's does.
  void summarise(const KernelVariant& chosen) {
    std::optional<CheckResult> verdict;
    for (const Rung& rung : report_.rungs) {
      if (rung.kernel == &chosen) report_.run_ms = rung.run_ms;
      if (!rung.check || (verdict && !verdict->passed) || (rung.check->passed && rung.kernel != &chosen))
        continue;
      verdict = rung.check;
      if (!verdict->passed) verdict->detail = fmt::format("with {}, {}", rung.kernel->name, verdict->detail);
    }
    report_.measurement = renderer_.example().measure();
    if (options_.check) {
      report_.check = verdict;
    } else if (verdict && !verdict->passed) {
      renderer_.note("the result is wrong: " + verdict->detail);
    }
  }

  void write_csv() {
    if (options_.csv.empty()) return;
    std::string text = "kernel,iteration,nanoseconds\n";
    for (const Rung& rung : report_.rungs) {
      for (size_t i = 0; i < rung.run_ms.size(); ++i)
        text += fmt::format("{},{},{:.0f}\n", rung.kernel->name, i + 1, 1e6 * rung.run_ms[i]);
    }
    if (options_.csv == "-") return fmt::print("{}", text);
    write_file(options_.csv, text);
    report_.outputs.push_back(options_.csv);
  }

  const Options& options_;
  HeadlessRenderer& renderer_;
  Report& report_;
  Ladder& ladder_;
};

}  // namespace

void climb_ladder(const Options& options, HeadlessRenderer& renderer) {
  renderer.example().configure(options.scene(), false);
  Climb(options, renderer).run();
}

}  // namespace hatviz

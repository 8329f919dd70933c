#include "app/inspect/study_summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/inspect/overlay_picture.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

std::vector<BlockTime> modelled_times(const Study& study) {
  std::vector<double> free_at(static_cast<size_t>(study.card().multiprocessors));
  std::vector<BlockTime> times;
  const std::vector<BlockValue> costs = block_values(study, Overlay::cost);
  for (size_t i = 0; i < costs.size(); ++i) {
    if (study.blocks()[i].number == 0) std::ranges::fill(free_at, std::ranges::max(free_at));  // a new launch
    const auto unit = std::ranges::min_element(free_at);
    times.push_back(
        {*unit, *unit + costs[i].part, costs[i].part, static_cast<unsigned>(unit - free_at.begin())});
    *unit += costs[i].part;
  }
  return times;
}

/// Launches follow each other with no gap, since the waits between them are the study's own.
std::vector<BlockTime> measured_times(const Study& study) {
  std::vector<BlockTime> times;
  double end = 0;
  for (const CoveredLaunch& launch : study.launches()) {
    if (launch.times.empty()) continue;
    const double shift = end - std::ranges::min(launch.times, {}, &BlockTime::start_ms).start_ms;
    for (const BlockTime& time : launch.times) {
      times.push_back({time.start_ms + shift, time.end_ms + shift, time.cost, time.unit});
      end = std::max(end, times.back().end_ms);
    }
  }
  return times;
}

double per(uint64_t count, uint64_t requests) {
  return static_cast<double>(count) / static_cast<double>(requests);
}

}  // namespace

std::string describe_method(const Study& study, Overlay overlay) {
  if (study.blocks().empty()) return "This kernel's work is not divided by the picture";
  const CoveredLaunch& launch = study.launches()[study.main_launch()];
  const size_t count = study.blocks().size();
  const std::string stand_in = &study.kernel() == study.subject().kernel
                                   ? ""
                                   : fmt::format(", in place of {}", study.subject().kernel->name);
  const std::string blocks = study.kernel().is_host_code()
                                 ? fmt::format("{} tasks of {}{}", count, launch.kernel, stand_in)
                                 : fmt::format("{} blocks of {}{}", count, launch.kernel, stand_in);
  if (study.sampler() == nullptr)
    return overlay == Overlay::blocks ? "The " + blocks
                                      : fmt::format("Measured on {}: all {}", study.device().name, blocks);
  const std::string_view card = study.card().title.substr(study.card().title.find(' ') + 1);
  if (overlay == Overlay::blocks)
    return fmt::format("The {}, as launched on an emulated {}. Each has {} threads", blocks, card,
                       launch.geometry.block.volume());
  if (count == 1)
    return fmt::format("Counted on an emulated {}: the one block of {}{}", card, launch.kernel, stand_in);
  if (study.sampled() == count) return fmt::format("Counted on an emulated {}: all {}", card, blocks);
  return fmt::format("Sampled on an emulated {}: {} of the {}. The rest show their nearest", card,
                     study.sampled(), blocks);
}

std::string describe_totals(const Study& study, Overlay overlay) {
  const Counters& total = study.profile().total;
  if (total.warp_instructions == 0 || overlay == Overlay::blocks) return "";
  if (overlay == Overlay::divergence)
    return fmt::format("{:.0f}% of lanes are idle", 100 * (1 - total.lane_efficiency()));
  if (overlay != Overlay::memory) {
    return fmt::format("{:.1f} issue slots an instruction; {:.0f}% are fp64",
                       per(total.issue_slots, total.warp_instructions),
                       100 * per(total.fp64_instructions, total.warp_instructions));
  }
  std::vector<std::string> parts;
  if (total.global_requests > 0) {
    parts.push_back(fmt::format("{:.1f} sectors a request; {:.1f} would do",
                                per(total.global_sectors, total.global_requests),
                                per(total.least_global_sectors, total.global_requests)));
  }
  if (total.shared_requests > 0)
    parts.push_back(fmt::format("{:.1f} bank conflicts a shared request",
                                per(total.bank_conflicts, total.shared_requests)));
  return join(parts, "; ");
}

UnitChart chart_units(const Study& study) {
  constexpr int kColumns = 1024;
  const bool is_modelled = study.sampler() != nullptr;
  const std::vector<BlockTime> times = is_modelled ? modelled_times(study) : measured_times(study);
  if (times.empty()) return {};
  std::map<unsigned, size_t> rows;
  for (const BlockTime& time : times) rows.emplace(time.unit, 0);
  for (size_t row = 0; auto& [unit, own] : rows) own = row++;
  const double end = std::max(std::ranges::max(times, {}, &BlockTime::end_ms).end_ms, 1e-9);
  const double dearest = std::max(std::ranges::max(times, {}, &BlockTime::cost).cost, 1e-9);
  Image image({kColumns, std::max(static_cast<int>(rows.size()), study.device().units)});
  std::ranges::fill(image.pixels, 0);
  for (const BlockTime& time : times) {
    const auto column = [&](double at) {
      return std::min(static_cast<size_t>(at / end * kColumns), size_t{kColumns - 1});
    };
    const auto start =
        image.pixels.begin() + static_cast<ptrdiff_t>(rows[time.unit] * kColumns + column(time.start_ms));
    const size_t length = column(time.end_ms) - column(time.start_ms) + 1;
    std::fill_n(start, length, heat_colour(0.25 + 0.5 * time.cost / dearest));
    if (length >= 12) std::fill_n(start, 3, heat_colour(0.1));
  }
  const double idle = 100.0 * static_cast<double>(std::ranges::count(image.pixels, 0)) /
                      static_cast<double>(image.size.area());
  std::string caption =
      fmt::format("{} {} against {}: {:.0f}% idle", image.size.height, study.device().unit_name,
                  is_modelled ? "time, modelled from instructions" : format_ms(end), idle);
  return {std::move(image), std::move(caption)};
}

std::string ptx_of_line(std::string_view ptx, std::string_view kernel, std::string_view file, int line) {
  std::set<std::string> numbers;
  for (size_t at = 0; (at = ptx.find(".file", at)) != std::string_view::npos; ++at) {
    const std::string_view rest = trim(ptx.substr(at + 5, ptx.find('\n', at) - at - 5));
    if (rest.substr(0, rest.rfind('"')).ends_with(file))
      numbers.emplace(rest.substr(0, rest.find_first_of(" \t")));
  }
  const size_t start = std::min(ptx.find(fmt::format(".entry {}(", kernel)), ptx.size());
  std::string found;
  bool is_wanted = false;
  for (const std::string_view whole : lines_of(ptx.substr(start, ptx.find("\n}", start) - start))) {
    std::string text(trim(whole));
    std::ranges::replace(text, '\t', ' ');
    if (text.starts_with(".loc ")) {
      const std::vector<std::string> words = split(text, ' ');
      is_wanted = words.size() > 2 && numbers.contains(words[1]) && parse_integer(words[2]) == line;
    } else if (is_wanted && !text.empty() && !text.starts_with("//")) {
      found += join(split(text, ' '), " ") + "\n";
    }
  }
  return found;
}

}  // namespace hatviz

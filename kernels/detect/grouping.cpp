#include "kernels/detect/grouping.hpp"

#include <cmath>
#include <map>
#include <numeric>

namespace hatviz::detect {
namespace {

constexpr double kLikeness = 0.2;

double allowance(const Box& a, const Box& b) {
  return kLikeness * (std::min(a.width, b.width) + std::min(a.height, b.height)) * 0.5;
}

bool are_similar(const Box& a, const Box& b) {
  return std::max({std::abs(a.x - b.x), std::abs(a.y - b.y), std::abs(a.x + a.width - b.x - b.width),
                   std::abs(a.y + a.height - b.y - b.height)}) <= allowance(a, b);
}

/// The hits are sorted by x and then y, so those near one are found by searching, not by trying every pair.
std::vector<Detection> cluster(std::span<const Box> hits) {
  std::vector<size_t> parents(hits.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](size_t i) {
    while (parents[i] != i) i = parents[i] = parents[parents[i]];
    return i;
  };
  for (size_t i = 0; i < hits.size(); ++i) {
    const Box& hit = hits[i];
    const int reach = static_cast<int>(allowance(hit, hit));
    for (auto other = hits.begin() + static_cast<ptrdiff_t>(i) + 1;
         other != hits.end() && other->x <= hit.x + reach;) {
      if (std::abs(other->y - hit.y) > reach) {
        other =
            std::lower_bound(other, hits.end(), Box{other->x + (other->y > hit.y ? 1 : 0), hit.y - reach});
        continue;
      }
      if (are_similar(hit, *other)) parents[root_of(static_cast<size_t>(other - hits.begin()))] = root_of(i);
      ++other;
    }
  }
  std::map<size_t, std::array<int64_t, 5>> totals;
  for (size_t i = 0; i < hits.size(); ++i) {
    std::array<int64_t, 5>& total = totals[root_of(i)];
    total = {total[0] + hits[i].x, total[1] + hits[i].y, total[2] + hits[i].width, total[3] + hits[i].height,
             total[4] + 1};
  }
  std::vector<Detection> clusters;
  for (const auto& [root, total] : totals) {
    const auto mean = [share = 1.0F / static_cast<float>(total[4])](int64_t sum) {
      return static_cast<int>(std::lrint(static_cast<float>(sum) * share));
    };
    clusters.push_back(
        {{mean(total[0]), mean(total[1]), mean(total[2]), mean(total[3])}, static_cast<int>(total[4])});
  }
  return clusters;
}

bool is_swallowed(const Detection& inner, const Detection& outer) {
  if (&inner == &outer || (outer.neighbours <= std::max(3, inner.neighbours) && inner.neighbours >= 3))
    return false;
  const Box& a = inner.box;
  const Box& b = outer.box;
  const auto dx = std::lrint(b.width * kLikeness);
  const auto dy = std::lrint(b.height * kLikeness);
  return a.x >= b.x - dx && a.y >= b.y - dy && a.x + a.width <= b.x + b.width + dx &&
         a.y + a.height <= b.y + b.height + dy;
}

}  // namespace

std::vector<Detection> group_hits(std::span<const Box> hits, int least_neighbours, Size picture) {
  std::vector<Detection> kept;
  if (least_neighbours <= 0) {
    for (const Box& hit : hits) kept.push_back({hit});
  } else {
    std::vector<Detection> clusters = cluster(hits);
    std::erase_if(clusters, [&](const Detection& found) { return found.neighbours <= least_neighbours; });
    for (const Detection& found : clusters) {
      if (std::none_of(clusters.begin(), clusters.end(),
                       [&](const Detection& other) { return is_swallowed(found, other); }))
        kept.push_back(found);
    }
  }
  for (auto& [box, neighbours] : kept)
    box = {box.x, box.y, std::min(box.width, picture.width - box.x),
           std::min(box.height, picture.height - box.y)};
  std::erase_if(kept, [](const Detection& found) { return found.box.width <= 0 || found.box.height <= 0; });
  std::sort(kept.begin(), kept.end());
  return kept;
}

}  // namespace hatviz::detect

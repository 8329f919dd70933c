// Every fuzz target, on its seeds and on a few mutations of each.
#include "tests/fuzz/targets.hpp"

#include <random>

#include "tests/kit/files.hpp"

namespace hatviz::test {
namespace {

std::string mutation_of(const std::string& seed, std::mt19937& random) {
  std::string bytes = seed;
  const size_t at = random() % seed.size();
  switch (random() % 3) {
    case 0:
      bytes[at] = static_cast<char>(random());
      return bytes;
    case 1:
      return bytes.substr(0, at);
    default:
      const size_t from = random() % seed.size();
      const size_t removed = random() % 4;
      return bytes.replace(at, removed, seed, from, random() % 12);
  }
}

TEST(FuzzTargets, AcceptTheirSeedsAndSurviveMutations) {
  const fuzz::Scratch scratch;
  std::mt19937 random(5);
  int refused = 0;
  for (const fuzz::FuzzTarget& target : fuzz::all_targets()) {
    SCOPED_TRACE(target.name);
    for (const std::string& seed : target.seeds) EXPECT_TRUE(scratch.accepts(target, seed)) << seed;
    for (size_t round = 0; round < 40; ++round) {
      const std::string bytes = mutation_of(target.seeds[round % target.seeds.size()], random);
      EXPECT_NO_THROW(refused += scratch.accepts(target, bytes) ? 0 : 1) << ::testing::PrintToString(bytes);
    }
  }
  EXPECT_GT(refused, 300);
}

}  // namespace
}  // namespace hatviz::test

#include "support/thread_pool.hpp"

#include "tests/kit/files.hpp"

namespace hatviz::test {
namespace {

TEST(ThreadedPool, RunsEachTaskOnceInEveryRound) {
  ThreadPool pool(4);
  for (size_t count = 0; count < 200; ++count) {
    std::vector<int> runs(count);
    pool.run(count, [&](size_t index) { ++runs[index]; });
    ASSERT_EQ(runs, std::vector<int>(count, 1));
  }
}

TEST(ThreadedPool, PassesAFailureOnAndCarriesOn) {
  ThreadPool pool(3);
  const auto fail_once = [](size_t index) {
    if (index == 17) throw std::runtime_error("task 17");
  };
  EXPECT_THAT([&] { pool.run(50, fail_once); }, fails_with<std::runtime_error>("task 17"));
  std::atomic<size_t> sum = 0;
  pool.run(10, [&](size_t index) { sum += index; });
  EXPECT_EQ(sum, 45U);
}

}  // namespace
}  // namespace hatviz::test

#include <numeric>

#include "modules/dialect_specimens.hpp"
#include "support/error.hpp"
#include "tests/kit/devices.hpp"

namespace hatviz::test {
namespace {

class Dialect : public OnEachBackend {
 protected:
  void SetUp() override {
    OnEachBackend::SetUp();
    if (IsSkipped()) return;
    if (const std::string why = device->obstacle(modules::dialect_specimens()); !why.empty())
      GTEST_SKIP() << why;
  }
};
INSTANTIATE_FOR_BACKENDS(Dialect);

TEST_P(Dialect, SharedMemoryAndBarriers) {
  constexpr unsigned kBlock = 37;
  std::vector<uint32_t> values(5 * kBlock);
  std::iota(values.begin(), values.end(), 100);
  Buffer<uint32_t> in(*device, values.size(), "input");
  const Buffer<uint32_t> out(*device, values.size(), "output");
  in.upload(values);
  device->launch(Kernel(modules::dialect_specimens(), "reverse_blocks"), {{5}, {kBlock}}, out, in);
  for (auto block = values.begin(); block != values.end(); block += kBlock)
    std::reverse(block, block + kBlock);
  EXPECT_EQ(out.download(), values);

  const Activity activity = device->take_activity();
  EXPECT_EQ(activity.to_device_bytes, 4 * values.size());
  EXPECT_EQ(activity.to_host_bytes, 4 * values.size());
  ASSERT_EQ(activity.launches.size(), 1U);
  EXPECT_EQ(activity.launches[0].name, "reverse_blocks");
  EXPECT_EQ(activity.launches[0].geometry.block, Dim3{kBlock});
  EXPECT_GT(activity.launches[0].total_ms, 0);
}

TEST_P(Dialect, ThreeDimensionsAndAtomics) {
  Buffer<uint32_t> results(*device, 3, "results");
  results.upload(std::vector<uint32_t>{0, 999, 0});
  device->launch(Kernel(modules::dialect_specimens(), "census"), {{3, 2, 5}, {4, 3, 2}}, results);
  EXPECT_THAT(results.download(), ElementsAre(720, 0, 719));
}

TEST(Launches, AreCheckedAgainstTheKernel) {
  const auto device = open_backend("cpu");
  const Buffer<uint32_t> results(*device, 3, "results");
  const Kernel census(modules::dialect_specimens(), "census");
  EXPECT_THAT([&] { device->launch(census, {}, results, results); },
              fails_with<std::logic_error>("takes 1 arguments"));
  EXPECT_THAT([&] { device->launch(census, {}, 1.0); }, fails_with<std::logic_error>("wrong type"));
  EXPECT_THAT([&] { device->launch(census, {}, results); },
              fails_with<BackendError>("cannot wait for each other"));
}

}  // namespace
}  // namespace hatviz::test

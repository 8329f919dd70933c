// The emulator catches the mistakes that a real GPU lets through, or punishes only sometimes.
#include <numeric>
#include <thread>

#include "tests/interop/emu/emu_fixture.hpp"

namespace hatviz::test {
namespace {

using EmuCatches = EmuTest;

std::vector<uint32_t> rotated(uint64_t seed, bool with_barrier) {
  const auto device = open_device({.backend = "emu", .seed = seed}).device;
  const Buffer<uint32_t> out(*device, 64, "output");
  device->launch(Kernel(modules::faulty_specimens(), "rotate_block"), {{1}, {64}}, out,
                 with_barrier ? 1U : 0U);
  return out.download();
}

TEST_F(EmuCatches, AMissingBarrier) {
  std::vector<uint32_t> expected(64);
  std::iota(expected.begin(), expected.end() - 1, 1);
  for (uint64_t seed = 1; seed <= 5; ++seed) {
    EXPECT_EQ(rotated(seed, true), expected);
    EXPECT_NE(rotated(seed, false), expected);
  }
  EXPECT_EQ(rotated(1, false), rotated(1, false)) << "a seed repeats its order";
  EXPECT_NE(rotated(1, false), rotated(2, false));
}

TEST_F(EmuCatches, ADivergentBarrier) {
  const auto device = open_backend("emu");
  const Buffer<uint32_t> out(*device, 32, "output");
  device->launch(specimen("divergent_barrier"), {{1}, {32}}, out);
  EXPECT_THAT([&] { device->finish(); },
              fails_with<DeviceLost>("divergent barrier", "divergent_barrier, thread"));
}

TEST_F(EmuCatches, MisusedTensorCores) {
  const auto multiply = [](unsigned offset, unsigned lanes) {
    emu::reset();
    const auto device = open_backend("emu");
    const Buffer<float> out(*device, 256, "output");
    device->launch(specimen("tensor_tile"), {{1}, {32}}, out, offset, lanes);
    return out.download();
  };
  EXPECT_EQ(multiply(0, 32), std::vector<float>(256, 16.5F));
  EXPECT_THAT([&] { multiply(8, 32); }, fails_with<DeviceLost>("not aligned"));
  EXPECT_THAT([&] { multiply(0, 31); }, fails_with<DeviceLost>("whole warp"));
}

TEST_F(EmuCatches, TooMuchOrTooLittleSharedMemory) {
  const auto launch_with = [](unsigned shared_bytes) {
    emu::reset();
    const auto device = open_backend("emu");
    const Buffer<uint32_t> out(*device, 64, "output");
    device->launch(specimen("rotate_block"), {{1}, {64}, shared_bytes}, out, 1U);
    return out.download();
  };
  EXPECT_EQ(launch_with(227 << 10), rotated(1, true));
  EXPECT_THAT([&] { launch_with(228 << 10); }, fails_with<BackendError>("at most 227 KB"));
  EXPECT_THAT([&] { launch_with(4); }, fails_with<BackendError>("more shared memory than"));
}

TEST_F(EmuCatches, AnOutOfBoundsWrite) {
  for (const auto& [words, shift] :
       {std::pair(64U, 1), std::pair(63U, 1), std::pair(64U, -1), std::pair(64U, 100'000)}) {
    emu::reset();
    const auto device = open_backend("emu");
    const Buffer<uint32_t> out(*device, words, "output");
    device->launch(specimen("fill"), {{1}, {words}}, out, 0, 7U);
    device->finish();
    device->launch(specimen("fill"), {{1}, {words}}, out, shift, 7U);
    EXPECT_THAT([&] { device->finish(); }, fails_with<DeviceLost>("ILLEGAL_ADDRESS", "fill", "out of bounds"))
        << shift;
  }
}

TEST_F(EmuCatches, AMissingStreamWait) {
  const RawCuda raw;
  const cuda::Driver& driver = raw.driver;
  CUdeviceptr words = 0;
  driver.call(driver.MemAlloc, &words, size_t{64});
  std::array<uint32_t, 16> host{};
  const auto read_on_other_stream = [&] {
    return driver.MemcpyDtoHAsync(host.data(), words, sizeof host, raw.other_stream.get());
  };

  ASSERT_EQ(raw.fill(words, raw.stream), CUDA_SUCCESS);
  EXPECT_NE(read_on_other_stream(), CUDA_SUCCESS);
  EXPECT_THAT(emu::observe().violations, violation("a stream wait is missing"));

  const cuda::Event filled = cuda::make_event(raw.context, CU_EVENT_DEFAULT);
  driver.call(driver.EventRecord, filled.get(), raw.stream.get());
  driver.call(driver.StreamWaitEvent, raw.other_stream.get(), filled.get(), 0U);
  EXPECT_EQ(read_on_other_stream(), CUDA_SUCCESS);
  EXPECT_THAT(host, ::testing::Each(7U));
}

TEST_F(EmuCatches, ReadingPinnedMemoryBeforeTheCopyIsDone) {
  const RawCuda raw;
  const cuda::Driver& driver = raw.driver;
  CUdeviceptr words = 0;
  void* pinned = nullptr;
  driver.call(driver.MemAlloc, &words, size_t{64});
  driver.call(driver.MemHostAlloc, &pinned, size_t{64}, 0U);
  raw.fill(words, raw.stream);
  driver.call(driver.MemcpyDtoHAsync, pinned, words, size_t{64}, raw.stream.get());
  EXPECT_NE(*static_cast<uint32_t*>(pinned), 7U);
  driver.call(driver.StreamSynchronize, raw.stream.get());
  EXPECT_EQ(*static_cast<uint32_t*>(pinned), 7U);
}

TEST_F(EmuCatches, UseAfterFreeAndAThreadWithoutAContext) {
  const RawCuda raw;
  CUdeviceptr words = 0;
  std::thread([&] { EXPECT_EQ(raw.driver.MemAlloc(&words, size_t{64}), CUDA_ERROR_INVALID_CONTEXT); }).join();
  raw.driver.call(raw.driver.MemAlloc, &words, size_t{64});
  raw.driver.call(raw.driver.MemFree, words);
  EXPECT_EQ(raw.fill(words, raw.stream), CUDA_ERROR_ILLEGAL_ADDRESS);
  EXPECT_THAT(emu::observe().violations, violation("has been freed"));
}

TEST_F(EmuCatches, ReadingMemoryThatWasNeverWritten) {
  const auto device = open_backend("emu");
  EXPECT_THAT(Buffer<float>(*device, 5, "new").download(), ::testing::Each(::testing::IsNan()));
}

TEST_F(EmuCatches, NothingInCorrectWarpOperations) {
  const auto device = open_backend("emu");
  const Buffer<uint32_t> out(*device, 4, "output");
  device->launch(specimen("warp_totals"), {{1}, {64}}, out);
  EXPECT_THAT(out.download(), ElementsAre(496, 0x11111111, 1520, 0x11111111));
}

}  // namespace
}  // namespace hatviz::test

// The rules of CUDA-OpenGL interop: the emulator enforces each, and hatviz's own path breaks none.
#include <thread>

#include "interop/gl/egl_context.hpp"
#include "tests/interop/emu/emu_fixture.hpp"

namespace hatviz::test {
namespace {

class InteropRules : public EmuTest {
 protected:
  void SetUp() override {
    EmuTest::SetUp();
    raw.emplace();
    ASSERT_EQ(register_buffer(store.name()), CUDA_SUCCESS);
  }
  void TearDown() override {
    raw.reset();
    EmuTest::TearDown();
  }

  CUresult register_buffer(unsigned buffer, unsigned flags = CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD) {
    return raw->driver.GraphicsGLRegisterBuffer(&resource, buffer, flags);
  }
  CUresult map() { return raw->driver.GraphicsMapResources(1U, &resource, raw->stream.get()); }
  CUresult unmap() { return raw->driver.GraphicsUnmapResources(1U, &resource, raw->stream.get()); }
  CUresult unregister() { return raw->driver.GraphicsUnregisterResource(resource); }
  CUresult fetch_pointer() {
    size_t bytes = 0;
    return raw->driver.GraphicsResourceGetMappedPointer(&pointer, &bytes, resource);
  }
  std::vector<uint32_t> gl_words() const {
    std::vector<uint32_t> words(16);
    store.read(std::as_writable_bytes(std::span(words)));
    return words;
  }

  gl::EglContext gl_context;
  gl::PixelStore store{64};
  std::optional<RawCuda> raw;
  CUgraphicsResource resource = nullptr;
  CUdeviceptr pointer = 0;
};

TEST_F(InteropRules, EveryCallNeedsTheGlContext) {
  std::thread([&] {
    raw->context.enter();
    for (const CUresult code : {map(), unmap(), unregister(), register_buffer(store.name())})
      EXPECT_EQ(code, 219);
    const gl::EglContext another;
    EXPECT_EQ(map(), 219);
  }).join();
}

TEST_F(InteropRules, RegisterOnceWithWriteDiscardAndNotEmpty) {
  const gl::PixelStore empty(0);
  const gl::PixelStore fresh(64);
  EXPECT_NE(register_buffer(store.name()), CUDA_SUCCESS);
  EXPECT_NE(register_buffer(fresh.name(), 0), CUDA_SUCCESS);
  EXPECT_NE(register_buffer(empty.name()), CUDA_SUCCESS);
  EXPECT_THAT(emu::observe().violations,
              ElementsAre(HasSubstr("already registered"), HasSubstr("write-discard"), HasSubstr("empty")));
}

TEST_F(InteropRules, AMapDiscardsTheOldPixels) {
  map();
  fetch_pointer();
  raw->fill(pointer, raw->stream);
  ASSERT_EQ(unmap(), CUDA_SUCCESS);
  EXPECT_THAT(gl_words(), ::testing::Each(7U));
  map();
  unmap();
  EXPECT_THAT(gl_words(), ::testing::Each(Not(7U)));
}

TEST_F(InteropRules, UnregisterBeforeResizingOrDeleting) {
  glBindBuffer(GL_ARRAY_BUFFER, store.name());
  glBufferData(GL_ARRAY_BUFFER, 128, nullptr, GL_STREAM_DRAW);
  EXPECT_NE(map(), CUDA_SUCCESS);
  store = gl::PixelStore(64);
  EXPECT_NE(unregister(), CUDA_SUCCESS);
  raw.reset();
  EXPECT_THAT(emu::observe().violations,
              ElementsAre(HasSubstr("resized"), HasSubstr("deleted"), HasSubstr("still registered")));
}

TEST_F(InteropRules, ALaunchOnAnotherStreamMustBeOrdered) {
  map();
  fetch_pointer();
  EXPECT_NE(raw->fill(pointer, raw->other_stream), CUDA_SUCCESS);
  raw->driver.StreamSynchronize(raw->stream.get());
  EXPECT_EQ(raw->fill(pointer, raw->other_stream), CUDA_SUCCESS);
  EXPECT_NE(unmap(), CUDA_SUCCESS);
  EXPECT_THAT(emu::observe().violations,
              ElementsAre(HasSubstr("races with the map"), HasSubstr("the unmap races")));
}

TEST_F(InteropRules, GlMayNotTouchAMappedBuffer) {
  map();
  EXPECT_THAT(
      [&] {
        gl::Texture((Size{4, 4})).copy_from(store);
      },
      fails_with<BackendError>("GL_INVALID_OPERATION"));
}

TEST_F(InteropRules, AStaleMappedPointerIsCaught) {
  map();
  fetch_pointer();
  const CUdeviceptr old = pointer;
  unmap();
  map();
  fetch_pointer();
  EXPECT_NE(pointer, old);
  EXPECT_EQ(raw->fill(old, raw->stream), CUDA_ERROR_ILLEGAL_ADDRESS);
  EXPECT_THAT(emu::observe().violations, violation("the pointer is stale"));
}

TEST_F(InteropRules, MisuseHasTheDriversCodes) {
  EXPECT_EQ(unmap(), 211);
  EXPECT_EQ(fetch_pointer(), 211);
  ASSERT_EQ(map(), CUDA_SUCCESS);
  EXPECT_EQ(map(), 208);
  EXPECT_EQ(unregister(), 208);
}

using OwnInterop = EmuTest;

TEST_F(OwnInterop, BreaksNoRuleAndLeaksNothing) {
  {
    const gl::EglContext context;
    const auto device = open_backend("emu");
    const auto example = mandel_info().create(*device, mandel_info().choose_kernel("", device->info()));
    Presenter presenter(device, PresentChoice::automatic, true);
    std::unique_ptr<PixelBuffer> buffer;
    for (const Size size : {Size{40, 30}, Size{40, 30}, Size{40, 30}, Size{1, 1}, Size{33, 7}}) {
      example->configure(mandel_scene(size), false);
      example->advance({});
      presenter.map(buffer, size);
      std::thread([&] { buffer->fill([&](const Target& target) { example->resolve(target); }); }).join();
      buffer->unmap();
    }
    presenter.map(buffer, {33, 7});  // it goes while mapped
    EXPECT_EQ(presenter.route(), Route::interop);
  }
  const emu::Observations seen = emu::observe();
  EXPECT_THAT(seen.violations, IsEmpty());
  EXPECT_EQ(seen.registrations, 3U) << "one for each size";
  EXPECT_EQ(seen.live_handles, 0U);
  EXPECT_EQ(seen.pinned_copy_bytes, 0U);
  EXPECT_THAT(seen.ranges, ::testing::IsSupersetOf({"map", "mandel_strided", "mandel_colour", "unmap"}));
}

TEST_F(OwnInterop, UnmappingDoesNotWaitForLaterWork) {
  const gl::EglContext context;
  const auto device = open_backend("emu");
  std::unique_ptr<PixelBuffer> buffer;
  Presenter(device, PresentChoice::interop, true).map(buffer, {4, 4});
  buffer->fill([&](const Target& target) {
    device->launch(specimen("fill"), {{1}, {16}}, target.pixels, 0, 7U);
  });
  device->take_activity();
  const Buffer<uint32_t> heavy(*device, 16, "later work");
  device->launch(specimen("fill"), {{1}, {16}}, heavy, 0, 7U);
  buffer->unmap();
  // The emulator runs a launch only when something waits for it. Neither the unmap nor reading the timings
  // did.
  EXPECT_THAT(device->take_activity().launches, IsEmpty());
  device->finish();
  EXPECT_EQ(device->take_activity().launches.size(), 1U);
}

}  // namespace
}  // namespace hatviz::test

#include "interop/cuda/gl_sharing.hpp"

#include <fmt/core.h>

#include "support/error.hpp"

namespace hatviz::cuda {
namespace {

// GL waits for everything queued on a stream before an unmap. So mapping has a stream of its own, tied to
// the compute stream by two events, and GL never waits for heavy work that was queued after the picture.
class RegisteredBuffer final : public SharedBuffer {
 public:
  RegisteredBuffer(const Context& context, CUstream compute, unsigned gl_buffer, size_t bytes)
      : context_(context),
        compute_(compute),
        bytes_(bytes),
        mapping_(make_stream(context)),
        mapped_(make_event(context, CU_EVENT_DISABLE_TIMING)),
        written_(make_event(context, CU_EVENT_DISABLE_TIMING)) {
    const Driver& driver = context.enter();
    CUgraphicsResource resource = nullptr;
    check_refusal(driver,
                  driver.GraphicsGLRegisterBuffer(&resource, gl_buffer,
                                                  unsigned{CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD}),
                  driver.GraphicsGLRegisterBuffer.name);
    registration_ = Registration(resource, {&context});
  }

  ~RegisteredBuffer() override {
    if (!is_mapped_) return;
    const Driver& driver = context_.enter_quietly();
    CUgraphicsResource resource = registration_.get();
    if (is_writing_) driver.StreamSynchronize(compute_);  // a failure kept the event from being recorded
    driver.StreamWaitEvent(mapping_.get(), written_.get(), 0U);
    driver.GraphicsUnmapResources(1U, &resource, mapping_.get());
  }

  void map() override {
    const Driver& driver = context_.enter();
    const Range range(driver, "map");
    CUgraphicsResource resource = registration_.get();
    check_refusal(driver, driver.GraphicsMapResources(1U, &resource, mapping_.get()),
                  driver.GraphicsMapResources.name);
    is_mapped_ = true;
    size_t mapped_bytes = 0;
    driver.call(driver.GraphicsResourceGetMappedPointer, &pixels_, &mapped_bytes, resource);  // it may move
    if (mapped_bytes < bytes_) {
      throw BackendError(fmt::format("CUDA mapped {} bytes of a pixel buffer of {}", mapped_bytes, bytes_));
    }
    driver.call(driver.EventRecord, mapped_.get(), mapping_.get());
  }

  DeviceSpan begin_writing() override {
    const Driver& driver = context_.enter();
    driver.call(driver.StreamWaitEvent, compute_, mapped_.get(), 0U);
    is_writing_ = true;
    return {pixels_, bytes_};
  }

  void end_writing() override {
    const Driver& driver = context_.enter();
    driver.call(driver.EventRecord, written_.get(), compute_);
    is_writing_ = false;
  }

  void unmap() override {
    const Driver& driver = context_.enter();
    const Range range(driver, "unmap");
    CUgraphicsResource resource = registration_.get();
    driver.call(driver.StreamWaitEvent, mapping_.get(), written_.get(), 0U);
    driver.call(driver.GraphicsUnmapResources, 1U, &resource, mapping_.get());
    is_mapped_ = false;
  }

 private:
  /// 999 usually means a dead context, but it is also how a driver refuses a GL context on another GPU.
  void check_refusal(const Driver& driver, CUresult code, const char* call) const {
    if (code == CUDA_ERROR_UNKNOWN || code == CUDA_ERROR_OPERATING_SYSTEM ||
        code == CUDA_ERROR_INVALID_DEVICE || code == CUDA_ERROR_INVALID_GRAPHICS_CONTEXT ||
        code == CUDA_ERROR_NOT_SUPPORTED) {
      throw BackendError(driver.describe(code, call));
    }
    check_allocation(driver, code, call, "sharing the pixel buffer", bytes_);
  }

  const Context& context_;
  CUstream compute_;
  size_t bytes_;
  Stream mapping_;
  Event mapped_;
  Event written_;
  Registration registration_;
  CUdeviceptr pixels_ = 0;
  bool is_mapped_ = false;
  bool is_writing_ = false;
};

}  // namespace

std::unique_ptr<SharedBuffer> register_gl_buffer(const Context& context, CUstream compute, unsigned gl_buffer,
                                                 size_t bytes) {
  return std::make_unique<RegisteredBuffer>(context, compute, gl_buffer, bytes);
}

}  // namespace hatviz::cuda

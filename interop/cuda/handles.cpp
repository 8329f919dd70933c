#include "interop/cuda/handles.hpp"

#include "support/error.hpp"

namespace hatviz::cuda {

void check_allocation(const Driver& driver, CUresult code, const char* call, std::string_view purpose,
                      size_t bytes) {
  if (code == CUDA_ERROR_OUT_OF_MEMORY) {
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    const bool known = driver.MemGetInfo(&free_bytes, &total_bytes) == CUDA_SUCCESS;
    throw_out_of_memory("device", purpose, bytes, known ? std::optional<uint64_t>(free_bytes) : std::nullopt);
  }
  driver.check(code, call);
}

}  // namespace hatviz::cuda

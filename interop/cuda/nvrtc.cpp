#include "interop/cuda/nvrtc.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "embedded/cuda_prelude.hpp"
#include "interop/cuda/driver.hpp"
#include "interop/cuda_config.hpp"
#include "support/disk_cache.hpp"
#include "support/error.hpp"

namespace hatviz::cuda {
namespace {

/// Declared here, since a toolkit may be installed without NVRTC's header. Every result is 0 for success.
struct Nvrtc {
  Nvrtc();

  int (*version)(int*, int*) = nullptr;
  int (*architecture_count)(int*) = nullptr;
  int (*architectures)(int*) = nullptr;
  int (*create)(void**, const char*, const char*, int, const char* const*, const char* const*) = nullptr;
  int (*destroy)(void**) = nullptr;
  int (*compile)(void*, int, const char* const*) = nullptr;

  struct Output {
    int (*size)(void*, size_t*) = nullptr;
    int (*get)(void*, char*) = nullptr;

    std::string of(void* program) const {
      size_t bytes = 0;
      size(program, &bytes);
      std::string text(bytes, '\0');
      if (bytes > 0) get(program, text.data());
      return text;
    }
  } log, ptx, cubin;
};

Nvrtc::Nvrtc() {
  // The toolkit that built hatviz is one that the driver is known to support.
  const std::string name = fmt::format("libnvrtc.so.{}", CUDA_VERSION / 1000);
  void* library = nullptr;
  for (const char* folder : {"", HATVIZ_CUDA_INCLUDE "/../lib/", HATVIZ_CUDA_INCLUDE "/../lib64/"}) {
    if (library == nullptr) library = dlopen((folder + name).c_str(), RTLD_NOW | RTLD_LOCAL);
  }
  if (library == nullptr)
    throw BackendError(fmt::format("NVRTC ({}) is not installed; it comes with the CUDA Toolkit", name));
  const auto find = [&](auto& function, const char* symbol) {
    function = reinterpret_cast<std::remove_reference_t<decltype(function)>>(dlsym(library, symbol));
    if (function == nullptr) throw BackendError(fmt::format("{} lacks {}", name, symbol));
  };
  find(version, "nvrtcVersion");
  find(architecture_count, "nvrtcGetNumSupportedArchs");
  find(architectures, "nvrtcGetSupportedArchs");
  find(create, "nvrtcCreateProgram");
  find(destroy, "nvrtcDestroyProgram");
  find(compile, "nvrtcCompileProgram");
  find(log.size, "nvrtcGetProgramLogSize");
  find(log.get, "nvrtcGetProgramLog");
  find(ptx.size, "nvrtcGetPTXSize");
  find(ptx.get, "nvrtcGetPTX");
  find(cubin.size, "nvrtcGetCUBINSize");
  find(cubin.get, "nvrtcGetCUBIN");
}

const Nvrtc& nvrtc() {
  static const Nvrtc loaded;
  return loaded;
}

/// The newest that NVRTC knows and the card runs.
int nearest_architecture(int wanted) {
  int count = 0;
  nvrtc().architecture_count(&count);
  std::vector<int> known(static_cast<size_t>(count));
  nvrtc().architectures(known.data());
  std::erase_if(known, [&](int architecture) { return architecture > wanted; });
  if (known.empty())
    throw BackendError(fmt::format("this NVRTC no longer compiles for sm_{}. Use --backend gl", wanted));
  return *std::max_element(known.begin(), known.end());
}

}  // namespace

std::string nvrtc_problem() {
  try {
    nvrtc();
    return "";
  } catch (const BackendError& error) {
    return error.what();
  }
}

std::string nvrtc_version() {
  int major = 0;
  int minor = 0;
  nvrtc().version(&major, &minor);
  return fmt::format("{}.{}", major, minor);
}

std::string compile_with_nvrtc(const NvrtcJob& job) {
  const Nvrtc& api = nvrtc();
  const int architecture = nearest_architecture(job.architecture);
  const bool is_exact = architecture == job.architecture;
  const std::string target =
      fmt::format("--gpu-architecture={}_{}", is_exact ? "sm" : "compute", architecture);
  std::vector options{target.c_str(), "--std=c++17", "--disable-warnings"};
  if (job.fast_maths) options.push_back("--use_fast_math");
  const std::string source = fmt::format("{}#line 1\n{}", embedded::cuda_prelude(), job.source);
  const CacheEntry entry("cuda", job.name,
                         fmt::format("{} {} {} {}", nvrtc_version(), target, job.fast_maths, source));
  if (auto cached = entry.load()) return std::move(*cached);

  void* program = nullptr;
  if (api.create(&program, source.c_str(), "source", 0, nullptr, nullptr) != 0)
    throw BackendError("nvrtcCreateProgram failed. Use --backend gl or opencl");
  const std::unique_ptr<void*, int (*)(void**)> owner(&program, api.destroy);
  if (api.compile(program, static_cast<int>(options.size()), options.data()) != 0) {
    const std::string log = api.log.of(program);
    throw CompileError("NVRTC", job.name, log.substr(0, log.find('\0')));
  }
  std::string image = (is_exact ? api.cubin : api.ptx).of(program);
  entry.store(image);
  return image;
}

}  // namespace hatviz::cuda

#include "interop/cuda/nvrtc.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "embedded/cuda_prelude.hpp"
#include "interop/cuda/driver.hpp"
#include "interop/toolkit_folders.hpp"
#include "support/disk_cache.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz::cuda {
namespace {

constexpr const char* kSourceName = "source";

/// Declared here, since a toolkit may be installed without NVRTC's header. Every result is 0 for success.
struct Nvrtc {
  /// Throws BackendError unless this library compiles a kernel.
  explicit Nvrtc(void* library);

  /// Throws CompileError or BackendError.
  std::string build(std::string_view name, const std::string& source, std::span<const char* const> options,
                    bool as_cubin) const;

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

Nvrtc::Nvrtc(void* library) {
  const auto find = [&](auto& function, const char* symbol) {
    function = reinterpret_cast<std::remove_reference_t<decltype(function)>>(dlsym(library, symbol));
    if (function == nullptr) throw BackendError(fmt::format("it lacks {}", symbol));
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

  // NVRTC loads its built-in functions by name alone, which fails where its folder is not on the loader's
  // path.
  int major = 0;
  int minor = 0;
  version(&major, &minor);
  Dl_info file{};
  dladdr(reinterpret_cast<void*>(version), &file);
  dlopen((fs::path(file.dli_fname).parent_path() / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor))
             .c_str(),
         RTLD_NOW | RTLD_LOCAL);
  build("an empty kernel", "__global__ void probe() {}", {}, false);
}

std::string Nvrtc::build(std::string_view name, const std::string& source,
                         std::span<const char* const> options, bool as_cubin) const {
  void* program = nullptr;
  if (create(&program, source.c_str(), kSourceName, 0, nullptr, nullptr) != 0)
    throw BackendError("nvrtcCreateProgram failed. Use --backend gl or opencl");
  const std::unique_ptr<void*, int (*)(void**)> owner(&program, destroy);
  if (compile(program, static_cast<int>(options.size()), options.data()) != 0) {
    const std::string text = log.of(program);
    throw CompileError("NVRTC", name, text.substr(0, text.find('\0')));
  }
  return (as_cubin ? cubin : ptx).of(program);
}

/// The first NVRTC library that works, or else why none does. A driver that runs this build also runs what an
/// older toolkit compiles.
std::variant<Nvrtc, std::string> load_nvrtc() {
  constexpr int kOldestVersion = 12;
  std::string problem = fmt::format(
      "NVRTC (libnvrtc.so.{}) is not installed; it comes with the CUDA Toolkit, and with PyTorch. {}",
      CUDA_VERSION / 1000, kHowToGetToolkit);
  const std::vector<std::string> folders = toolkit_library_folders();
  for (int version = CUDA_VERSION / 1000; version >= kOldestVersion; --version) {
    for (const std::string& folder : folders) {
      const std::string name = fmt::format("libnvrtc.so.{}", version);
      try {
        if (void* library = dlopen((folder + name).c_str(), RTLD_NOW | RTLD_LOCAL)) return Nvrtc(library);
      } catch (const BackendError& error) {
        problem = fmt::format("{} does not work: {}. Reinstall the CUDA Toolkit", name,
                              join(split(error.what(), '\n'), " "));
      }
    }
  }
  return problem;
}

const Nvrtc& nvrtc() {
  static const std::variant<Nvrtc, std::string> loaded = load_nvrtc();
  if (const auto* problem = std::get_if<std::string>(&loaded)) throw BackendError(*problem);
  return std::get<Nvrtc>(loaded);
}

/// The newest architecture that NVRTC knows and the card runs.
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

/// Kernels for tensor cores need two of the toolkit's headers.
std::vector<std::string> header_options(std::string_view source) {
  if (source.find("<mma.h>") == std::string_view::npos &&
      source.find("<cuda_fp16.h>") == std::string_view::npos)
    return {};
  std::vector<std::string> options = toolkit_header_folders();
  for (std::string& folder : options) folder.insert(0, "--include-path=");
  return options;
}

std::string build_or_recall(const NvrtcJob& job, const std::vector<std::string>& target_options,
                            bool as_cubin) {
  std::vector options{"--std=c++17", "--disable-warnings"};
  if (job.fast_maths) options.push_back("--use_fast_math");
  for (const std::string& option : target_options) options.push_back(option.c_str());
  const std::vector<std::string> searched = header_options(job.source);
  for (const std::string& option : searched) options.push_back(option.c_str());
  const std::string source = fmt::format("{}#line 1\n{}", embedded::cuda_prelude(), job.source);
  const CacheEntry entry(
      "cuda", job.name,
      fmt::format("{} {} {} {}", nvrtc_version(), join(target_options, " "), job.fast_maths, source));
  if (auto cached = entry.load()) return std::move(*cached);
  std::string image = nvrtc().build(job.name, source, options, as_cubin);
  entry.store(image);
  return image;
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
  const int architecture = nearest_architecture(job.architecture);
  const bool is_exact = architecture == job.architecture;
  return build_or_recall(
      job, {fmt::format("--gpu-architecture={}_{}", is_exact ? "sm" : "compute", architecture)}, is_exact);
}

std::string compile_for_emulator(const NvrtcJob& job, std::string_view file, bool may_fuse) {
  // The same three as for the kernels that are built in.
  const char* const target = job.architecture == 90 ? "90a" : job.architecture >= 80 ? "80" : "75";
  std::string ptx = build_or_recall(job,
                                    {fmt::format("--gpu-architecture=compute_{}", target),
                                     "--generate-line-info", may_fuse ? "--fmad=true" : "--fmad=false"},
                                    false);
  // The compiler's messages need one fixed name, and so does the cache.
  const size_t end = ptx.rfind(fmt::format("{}\"", kSourceName));
  if (end == std::string::npos) return ptx;
  const size_t start = ptx.rfind('"', end) + 1;
  std::string name = printable(file, 4096);
  std::ranges::replace_if(
      name, [](char letter) { return letter == '"' || letter == '\\'; }, '_');
  return ptx.replace(start, end + std::strlen(kSourceName) - start, name);
}

}  // namespace hatviz::cuda

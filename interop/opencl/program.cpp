#include "interop/opencl/program.hpp"

#include <fmt/core.h>

#include <functional>

#include "embedded/opencl_prelude.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace hatviz::opencl {
namespace {

constexpr const char* kOptions = "-cl-std=CL1.2 -w";
constexpr size_t kLargestBinaryBytes = 256 << 20;

std::string digest(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>{}(bytes));
}

std::string full_source(const Module& module) {
  return fmt::format("{}{}{}#line 1\n{}",
                     module.needs_fp64 ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "",
                     module.contraction_off ? "#pragma OPENCL FP_CONTRACT OFF\n" : "",
                     embedded::opencl_prelude(), module.source);
}

fs::path cache_path(cl_device_id device, const Module& module, const std::string& source) {
  if (cache_folder().empty()) return {};
  std::string key = source + kOptions;
  for (const cl_device_info what : {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION}) {
    key += query_text(api().clGetDeviceInfo, device, what);
  }
  return cache_folder() / "opencl" / fmt::format("{}-{}.bin", module.name, digest(key));
}

/// A cache file is the binary's digest, then the binary: drivers crash on damaged ones.
Program load_cached(cl_context context, cl_device_id device, const fs::path& path) {
  std::string contents;
  try {
    contents = read_file(path, kLargestBinaryBytes);
  } catch (const InputError&) {
    return nullptr;
  }
  const std::string_view binary =
      std::string_view(contents).substr(std::min(digest("").size(), contents.size()));
  if (binary.empty() || !contents.starts_with(digest(binary))) return nullptr;
  const size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  Program program(api().clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, nullptr));
  if (program && api().clBuildProgram(program.get(), 1, &device, kOptions, nullptr, nullptr) != CL_SUCCESS) {
    program.reset();
  }
  return program;
}

void store_cached(cl_program program, const fs::path& path) {
  try {
    make_folder(path.parent_path());
    size_t size = 0;
    api().clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
    std::string binary(size, '\0');
    char* bytes = binary.data();
    if (size > 0 &&
        api().clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr) == 0) {
      write_file(path, digest(binary) + binary);
    }
  } catch (const InputError&) {
    return;  // no writable cache: compile again next time
  }
}

}  // namespace

Program build_program(cl_context context, cl_device_id device, const Module& module) {
  const std::string source = full_source(module);
  const fs::path path = cache_path(device, module, source);
  if (Program cached = load_cached(context, device, path)) return cached;

  const char* text = source.c_str();
  cl_int code = CL_SUCCESS;
  Program program(api().clCreateProgramWithSource(context, 1, &text, nullptr, &code));
  check(code, "clCreateProgramWithSource");
  if (api().clBuildProgram(program.get(), 1, &device, kOptions, nullptr, nullptr) != CL_SUCCESS) {
    throw BackendError(fmt::format("the OpenCL compiler rejected {}:\n{}", module.name,
                                   query_text(api().clGetProgramBuildInfo, program.get(), device,
                                              cl_program_build_info{CL_PROGRAM_BUILD_LOG})));
  }
  store_cached(program.get(), path);
  return program;
}

}  // namespace hatviz::opencl

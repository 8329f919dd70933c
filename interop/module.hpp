// One compiled .cu file, in every form that a back end needs. The build generates these.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hatviz {

struct Dim3 {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;

  uint64_t volume() const { return uint64_t{x} * y * z; }
  /// The position of the element numbered `linear`, with x varying fastest.
  Dim3 position(uint64_t linear) const {
    return {static_cast<unsigned>(linear % x), static_cast<unsigned>(linear / x % y),
            static_cast<unsigned>(linear / x / y)};
  }
  bool operator==(const Dim3&) const = default;
};

struct KernelParameter {
  size_t bytes;
  bool is_pointer;
};

/// A kernel's signature, and its code as compiled for the host. Arguments are passed as to cuLaunchKernel.
struct KernelEntry {
  const char* name;
  std::vector<KernelParameter> parameters;
  /// Runs every thread in turn. Null unless the module is portable and does not synchronise.
  void (*run_block)(void* const* arguments) = nullptr;
  void* function = nullptr;  ///< of a Program: the driver's handle
};

struct Module {
  std::string_view name;
  std::string_view file;    ///< as its library's folder calls it: "matmul/tiled.cu"
  std::string_view source;  ///< with its includes expanded, and without the dialect's prelude
  std::string_view fatbin;  ///< empty in a build without CUDA
  bool needs_fp64;
  bool contraction_off;
  bool is_portable;
  bool synchronises;  ///< uses shared memory, barriers or warp operations
  std::vector<KernelEntry> entries;
  bool is_shader = false;  ///< as in ProgramSource

  /// Throws std::logic_error if there is no such kernel.
  const KernelEntry& entry(std::string_view kernel_name) const;
};

/// A kernel. Its name is also its NVTX range and its row in the timings.
struct Kernel {
  Kernel(const Module& owner, std::string_view name) : module(&owner), entry(&owner.entry(name)) {}

  const Module* module;
  const KernelEntry* entry;
};

/// The source of one kernel, to be compiled at run time.
struct ProgramSource {
  const char* name;  ///< the kernel's; a string that lasts
  std::string_view text;
  std::vector<KernelParameter> parameters;
  bool is_shader = false;   ///< its arithmetic is as loose as OpenGL's
  std::string_view file{};  ///< what emu's faults and counters call the text; by default, the kernel's name
};

/// Throws the CompileError for a source that lacks its kernel.
[[noreturn]] void throw_missing_kernel(std::string_view compiler, const ProgramSource& source);

/// A kernel that a device has compiled. It must outlive its launches, and the device must outlive it.
class Program {
 public:
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  virtual ~Program() = default;

  Kernel kernel() const { return {module_, module_.name}; }

 protected:
  Program(const ProgramSource& source, void* function)
      : text_(source.text),
        module_{.name = source.name,
                .source = text_,
                .entries = {{source.name, source.parameters, nullptr, function}},
                .is_shader = source.is_shader} {}

 private:
  std::string text_;
  Module module_;
};

}  // namespace hatviz

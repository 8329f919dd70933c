// Runs PTX on the processor, a warp at a time, checking and counting as it goes. This is the whole interface;
// it knows nothing of CUDA's driver or runtime.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

#include "interop/counters.hpp"
#include "interop/module.hpp"

namespace hatviz::ptx {

/// The text is not PTX, or a kernel has an instruction that the executor lacks. The message names it.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A piece of global memory that a kernel may touch. Whoever launches owns the bytes.
struct Region {
  uint64_t address = 0;  ///< as kernels see it
  uint64_t bytes = 0;
  std::byte* host = nullptr;
  /// A flag for each byte, which a store sets to 1 and a load expects. Null if all count as written.
  uint8_t* written = nullptr;
};

struct Fault {
  /// After the first three the kernel runs on. The rest end the launch.
  enum class Kind {
    race,
    uninitialised,
    barrier,
    deadlock,
    out_of_bounds,
    misaligned,
    assertion,
    trap,
    interrupted
  };

  Kind kind;
  std::string kernel;  ///< as in the PTX, so it may be mangled
  SourceLine where;
  Dim3 block;
  Dim3 thread;
  std::string what;  ///< goes on from "thread 3 of block 0": "reads 4 bytes at byte 400 of a buffer of 400"

  bool is_fatal() const { return kind > Kind::barrier; }
  /// As reports spell it: "out-of-bounds". A deadlock is a "barrier".
  std::string_view kind_name() const;
  /// "add.cu:14: in add, thread [3,0,0] of block [0,0,0] reads …", with the kernel's name demangled.
  std::string describe() const;
};

struct Texture;  // texture.hpp

struct Launch {
  Dim3 grid;
  Dim3 block;
  unsigned shared_bytes = 0;  ///< dynamic
  /// A pointer to each parameter's value, as for cuLaunchKernel.
  void* const* arguments = nullptr;
  std::vector<Region> memory{};  ///< in any order. The module's variables need not be here
  /// Gives the texture object with this handle, or null. It is called on any thread.
  std::function<const Texture*(uint64_t handle)> find_texture{};
  /// For an address in no region: says why, as in "it has been freed", or nothing. It is called on any
  /// thread.
  std::function<std::string(uint64_t address)> explain_address{};
  /// Takes the text of each printf, one call at a time. By default it goes to standard output.
  std::function<void(std::string_view)> print{};

  uint64_t seed = 0;  ///< with 0, blocks and warps start in order; otherwise in an order that it chooses
  int threads = 1;    ///< of the processor
  bool counts = false;
  RequestObserver observe{};         ///< sees each request that is counted
  std::optional<Dim3> only_block{};  ///< the rest of the grid is not run
  int multiprocessors = 1;           ///< for %smid and %nsmid
  int fp64_cost = 2;                 ///< issue slots for each double-precision instruction
  /// For a cooperative launch: the address of 8 zeroed bytes in `memory`, at which its blocks meet. They then
  /// all run at once, on a thread each.
  uint64_t grid_barrier = 0;
  /// Once this is true, the launch ends soon, with a fault that says where it was. A signal handler may set
  /// it.
  const std::atomic<bool>* interrupt = nullptr;
};

struct Outcome {
  std::vector<Fault> faults;  ///< one for each kind and line. A fatal one is last
  KernelProfile profile;      ///< if it was asked for; so far, after a fatal fault

  bool has_ended_early() const { return !faults.empty() && faults.back().is_fatal(); }
};

struct KernelInfo {
  std::string name;
  std::vector<size_t> parameter_bytes;
  unsigned shared_bytes = 0;  ///< static
  unsigned local_bytes = 0;   ///< for each thread
  unsigned most_threads = 1024;
};

/// One PTX text, with its own copy of the variables that it declares. Any thread may use it.
class Image {
 public:
  /// Throws Refusal, with the line of the PTX.
  explicit Image(std::string_view text);
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;
  ~Image();

  /// As 90 for sm_90a.
  int architecture() const;
  std::vector<std::string> kernel_names() const;
  bool has_kernel(std::string_view name) const;
  /// Decodes the kernel the first time. Throws Refusal, which names the first instruction that it cannot run.
  const KernelInfo& kernel(std::string_view name) const;
  /// A .global or .const variable. Its address is its host address.
  std::optional<Region> variable(std::string_view name) const;

  /// Returns when the grid has ended. The caller has checked the geometry. Throws Refusal as kernel() does.
  Outcome run(std::string_view kernel_name, const Launch& launch) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// "add(float const*, int)" for "_Z3addPKfi". Any other name stays as it is.
std::string demangle(const std::string& name);

}  // namespace hatviz::ptx

// The interface of every back end: memory, launches, and a record of what they cost.
#pragma once

#include <array>
#include <atomic>
#include <cstdio>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <type_traits>

#include "interop/activity.hpp"
#include "interop/coverage.hpp"
#include "interop/module.hpp"
#include "interop/traits.hpp"

namespace hatviz {

struct DeviceInfo {
  std::string backend;  ///< its name, to print or to ask for it again
  Traits traits{};      ///< its back end's, less any that this device lacks
  int index = 0;
  std::string name;
  std::string kind;  ///< "NVIDIA GPU", "CPU", …
  std::string api;   ///< "CUDA", "OpenCL", …
  std::string driver;
  std::string compute_capability;  ///< empty where there is no such thing
  int units = 1;
  std::string unit_name;  ///< "SMs", "compute units" or "threads"
  uint64_t memory_bytes = 0;
  bool is_gpu = false;
  bool is_host = false;  ///< its memory is the process's own, and it takes run_tasks()
  bool emulated = false;
  bool has_fp64 = true;
  bool shares_gl_buffers = false;
  bool shares_gl_textures = false;  ///< it is OpenGL itself, on the display of the context that asked for it
  /// Its driver may pin a download's destination, which a mapped GL buffer does not allow.
  bool pins_downloads = false;
  /// Cautious estimates, used only to size launches. An emulator gives its own, in the ratio of its card's.
  double float_fma_per_s = 1e9;
  double double_fma_per_s = 1e9;
  uint64_t threads_to_fill = 4096;
  unsigned most_block_threads = 1024;
  unsigned most_shared_bytes = 32 << 10;  ///< for a block; beyond 48 KB, only by Geometry::shared_bytes

  bool has_interop() const { return shares_gl_buffers || shares_gl_textures; }
  /// Whether it runs threads in warps, and so wants the launches and the code that suit a GPU.
  bool has_warps() const { return is_gpu || emulated; }
  /// Whether a kernel's stray pointer cannot reach this process's memory. On a CPU device it can.
  bool confines_kernels() const { return is_gpu || emulated; }
};

/// What HAT= asks a device to print, and where.
struct Tracing {
  bool dispatch = false;
  bool code = false;
  bool copies = false;
  std::FILE* stream = stdout;
};

/// Device memory that someone else owns.
struct DeviceSpan {
  uint64_t handle = 0;
  size_t bytes = 0;

  /// Only for a device that is_host.
  template <class T>
  T* host_pointer() const {
    return reinterpret_cast<T*>(handle);
  }
};

/// A GL buffer registered with a device. The thread with the GL context maps, unmaps and destroys it.
class SharedBuffer {
 public:
  virtual ~SharedBuffer() = default;
  virtual void map() = 0;
  virtual void unmap() = 0;
  /// Between map() and unmap(), on the computing thread: these bracket the launches that write the buffer.
  virtual DeviceSpan begin_writing() = 0;
  virtual void end_writing() = 0;
};

class TextureUnits;  // textures.hpp

/// One thread at a time computes on a device; any thread may allocate, release and share.
/// Launches run in order, and may still be running when launch() returns.
class Device : public std::enable_shared_from_this<Device> {
 public:
  explicit Device(DeviceInfo info) : info_(std::move(info)) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  const DeviceInfo& info() const { return info_; }
  const Tracing& tracing() const { return tracing_; }
  void set_tracing(const Tracing& tracing) { tracing_ = tracing; }

  /// Uninitialised memory. `purpose` names it in an OutOfMemory.
  virtual DeviceSpan allocate(size_t bytes, std::string_view purpose) = 0;
  virtual void release(DeviceSpan memory) noexcept = 0;
  /// Both return once the host's side may be reused or read.
  void upload(DeviceSpan to, std::span<const std::byte> from);
  void download(DeviceSpan from, std::span<std::byte> to);
  /// As upload(), but on CUDA the copy runs beside the launches made so far, so none that is unfinished may
  /// use `to`. Later launches wait for it.
  void upload_ahead(DeviceSpan to, std::span<const std::byte> from);
  /// The first word, in which kernels report a fault. That is not data, and counts as no transfer.
  uint32_t read_flag(DeviceSpan from);

  /// Why the module cannot run here; empty if it can.
  virtual std::string obstacle(const Module& module) const;
  /// Loads or compiles the module now, so that no launch has to.
  void prepare(const Module& module);
  /// Only with Traits::has_compiler. On any thread, through a cache on disk. Throws CompileError or
  /// BackendError.
  virtual std::unique_ptr<Program> compile(const ProgramSource& source) const;

  struct Argument {
    const void* value;
    size_t bytes;
    bool is_pointer;
  };

  template <class T>
  static Argument pack(const T& value) {
    if constexpr (std::is_base_of_v<DeviceSpan, T>) {
      return {&value.handle, sizeof value.handle, true};
    } else {
      static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
      return {&value, sizeof value, false};
    }
  }

  /// Puts the user's own text in place of built-in kernels.
  class Substitute {
   public:
    /// The same kernel, unless it is replaced.
    virtual Kernel kernel_for(const Kernel& kernel) = 0;
    virtual std::string source_of(const Kernel& kernel) const = 0;

   protected:
    ~Substitute() = default;
  };
  /// Sees each launch, with what cover() has said of it.
  class Watcher {
   public:
    using Task = std::function<void(size_t)>;

    /// Returns whether it has seen to the launch itself.
    virtual bool take_launch(const Kernel& kernel, const Geometry& geometry,
                             std::span<const Argument> arguments, std::optional<Coverage> coverage) = 0;
    /// What to run in place of each task.
    virtual Task wrap_tasks(std::string_view name, size_t count, const Task& task, Coverage coverage) = 0;

   protected:
    ~Watcher() = default;
  };
  // Each is null unless its owner sets it, and must be null again before it goes.
  Substitute* substitute = nullptr;
  Watcher* watcher = nullptr;
  /// Describes the next launch to the watcher. Without one, `describe` is not called.
  template <class Describe>
  void cover(const Describe& describe) {
    if (watcher != nullptr) coverage_ = describe();
  }

  void launch_packed(const Kernel& wanted, const Geometry& geometry, std::span<const Argument> arguments);

  /// Each argument is a DeviceSpan, a Buffer or a plain value, and must match the kernel's signature.
  template <class... Arguments>
  void launch(const Kernel& kernel, const Geometry& geometry, const Arguments&... arguments) {
    const std::array<Argument, sizeof...(Arguments)> packed{pack(arguments)...};
    launch_packed(kernel, geometry, packed);
  }

  /// Runs tuned host code as a named launch of `count` tasks. Only for a device that is_host.
  void run_tasks(std::string_view name, size_t count, const std::function<void(size_t)>& task);

  /// What `hatviz doctor` should say about it, beyond that it works.
  virtual std::vector<std::string> remarks() const { return {}; }

  /// Waits for every launch, without spinning.
  virtual void finish() = 0;
  /// For any thread: whether the work since take_activity() has needed the driver's compiler.
  bool is_compiling() const { return is_compiling_; }
  /// What has completed since the last call. Never waits.
  Activity take_activity();

  /// The milliseconds that the work's launches take from the first to the last, a library's included. On CUDA
  /// that is by the device's clock, and they are neither timed nor recorded one by one.
  virtual double time_together(const std::function<void()>& work);

  /// Null where textures can only be sampled in software.
  virtual TextureUnits* texture_units() { return nullptr; }

  /// Only for a device that shares_gl_buffers. Throws BackendError if the driver refuses.
  virtual std::unique_ptr<SharedBuffer> share(unsigned gl_buffer, size_t bytes);
  /// For a library that must work in order with the launches: makes the context current, and gives the
  /// stream.
  virtual void* cuda_stream() { return nullptr; }

 protected:
  virtual void load(const Module& module) = 0;
  /// `arguments` points at each argument's value, as for cuLaunchKernel.
  virtual void enqueue(const Kernel& kernel, const Geometry& geometry, std::span<void*> arguments) = 0;
  virtual Footprint footprint(const Kernel& /*kernel*/, const Geometry& /*geometry*/) { return {}; }
  virtual void parallel_for(size_t count, const std::function<void(size_t)>& task);
  virtual void copy_to_device(DeviceSpan to, std::span<const std::byte> from) = 0;
  virtual void copy_ahead(DeviceSpan to, std::span<const std::byte> from) { copy_to_device(to, from); }
  virtual void copy_to_host(DeviceSpan from, std::span<std::byte> to) = 0;
  /// Calls record() for the launches that have completed.
  virtual void collect_timings() {}

  void announce(std::string_view name, const Geometry& geometry);
  void record(std::string_view name, const Geometry& geometry, double ms,
              std::shared_ptr<const KernelProfile> profile = nullptr);
  /// For launches that have completed and are not recorded.
  static void count_completed(uint64_t launches);
  void count_host_wait() { ++activity_.host_waits; }
  void warn(std::string message) { activity_.warnings.push_back(std::move(message)); }

 private:
  void count_copy(uint64_t& total, const char* direction, size_t bytes, double ms);

  DeviceInfo info_;
  Tracing tracing_;
  Activity activity_;
  std::optional<Coverage> coverage_;
  std::atomic<bool> is_compiling_{false};
  std::set<const Module*> loaded_;
  std::set<std::string, std::less<>> announced_;
  std::map<std::string, std::pair<const KernelEntry*, Footprint>, std::less<>> footprints_;
  std::deque<double> queued_ms_;  ///< for the timeline: when each launch that is not yet recorded was made
  double busy_until_ms_ = 0;
};

/// The count for all devices of this process. A watchdog knows that no kernel hangs while it keeps rising.
uint64_t launches_completed();

struct Timed {
  double ms;
  Activity activity;
};
/// Times work that waits for its own launches. On a GPU that is their time by its clock, since waking the
/// host can take longer than a short kernel does.
Timed time_on(Device& device, const std::function<void()>& work);

}  // namespace hatviz

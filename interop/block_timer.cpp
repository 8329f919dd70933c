#include "interop/block_timer.hpp"

#include <fmt/core.h>

#include <ctime>

#include "interop/buffer.hpp"
#include "interop/dialect/host_thread.hpp"
#include "support/error.hpp"

namespace hatviz {
namespace {

/// As the stopwatch below writes it.
struct BlockStamps {
  uint64_t start_ns, start_cycle, end_ns, end_cycle, multiprocessor;
};

// The cycle counter is fine, but each SM has its own. The global timer is shared, but ticks as seldom as
// once a microsecond. A destructor sees every way out of the kernel.
constexpr std::string_view kStopwatch = R"(
struct HatvizStopwatch {
  unsigned long long* stamps;
  static __device__ unsigned long long now() {
    unsigned long long ns;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
    return ns;
  }
  __device__ HatvizStopwatch(unsigned long long* all)
      : stamps(all + 5ULL * (blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z))) {
    if ((threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32 != 0) return;
    unsigned multiprocessor;
    asm("mov.u32 %0, %%smid;" : "=r"(multiprocessor));
    atomicMin(stamps, now());
    atomicMin(stamps + 1, (unsigned long long)clock64());
    atomicMax(stamps + 4, (unsigned long long)multiprocessor);
  }
  __device__ ~HatvizStopwatch() {
    const unsigned lane = (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32;
    if (lane + 1 != __ffs(__activemask())) return;
    atomicMax(stamps + 2, now());
    atomicMax(stamps + 3, (unsigned long long)clock64());
  }
};
)";

/// The kernel's source, with one more parameter and the stopwatch as its first variable.
std::string with_stopwatch(const Kernel& kernel) {
  std::string text(kernel.module->source);
  size_t name = text.rfind(fmt::format("void {}(", kernel.entry->name));
  if (name == std::string::npos) name = text.rfind("KERNEL void ");  // a shader's name is a macro
  const size_t body = name == std::string::npos ? name : text.find('{', name);
  if (body == std::string::npos)
    throw BackendError(
        fmt::format("the blocks of {} cannot be timed, since a macro declares it", kernel.entry->name));
  text.insert(body + 1, " const HatvizStopwatch hatviz_stopwatch(hatviz_stamps);");
  text.insert(text.rfind(')', body), ", unsigned long long* hatviz_stamps");
  return std::string(kStopwatch) + text;
}

double thread_ms() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return 1e3 * static_cast<double>(now.tv_sec) + 1e-6 * static_cast<double>(now.tv_nsec);
}

}  // namespace

CoveredLaunch& BlockTimer::note(std::string_view name, const Geometry& geometry, Coverage coverage) {
  if (coverage.starts_again) launches.clear();
  return launches.emplace_back(CoveredLaunch{std::string(name), geometry, std::move(coverage),
                                             std::vector<BlockTime>(geometry.grid.volume())});
}

// The thread's own clock leaves out the time in which another program had its core.
BlockTimer::Task BlockTimer::timed(CoveredLaunch& launch, const Task& task) {
  return [this, &launch, task](size_t index) {
    const double start_ms = clock_.elapsed_ms();
    const double before = thread_ms();
    task(index);
    BlockTime& time = launch.times[index] = {start_ms, clock_.elapsed_ms(), thread_ms() - before};
    const std::scoped_lock lock(mutex_);
    time.unit = threads_.try_emplace(std::this_thread::get_id(), static_cast<unsigned>(threads_.size()))
                    .first->second;
  };
}

BlockTimer::Task BlockTimer::wrap_tasks(std::string_view name, size_t count, const Task& task,
                                        Coverage coverage) {
  return coverage.patches ? timed(note(name, {{static_cast<unsigned>(count)}, {}}, std::move(coverage)), task)
                          : task;
}

bool BlockTimer::take_launch(const Kernel& kernel, const Geometry& geometry,
                             std::span<const Device::Argument> arguments, std::optional<Coverage> coverage) {
  if (!coverage || !coverage->patches) return false;
  CoveredLaunch& launch = note(kernel.entry->name, geometry, std::move(*coverage));
  if (!device_.info().is_host) {
    time_on_cuda(launch, kernel, arguments);
    return true;
  }
  device_.prepare(*kernel.module);
  std::vector<void*> values;
  values.reserve(arguments.size());
  for (const Device::Argument& argument : arguments) values.push_back(const_cast<void*>(argument.value));
  device_.run_tasks(kernel.entry->name, geometry.grid.volume(), timed(launch, [&](size_t block) {
                      host::thread = {{}, geometry.grid.position(block), geometry.block, geometry.grid};
                      kernel.entry->run_block(values.data());
                    }));
  return true;
}

void BlockTimer::time_on_cuda(CoveredLaunch& launch, const Kernel& kernel,
                              std::span<const Device::Argument> arguments) {
  std::unique_ptr<Program>& program = programs_[kernel.entry];
  if (!program) {
    std::vector<KernelParameter> parameters = kernel.entry->parameters;
    parameters.push_back({sizeof(uint64_t), true});
    program =
        device_.compile({kernel.entry->name, with_stopwatch(kernel), parameters, kernel.module->is_shader});
  }
  Buffer<BlockStamps> stamps(device_, launch.times.size(), "the blocks' times");
  stamps.upload(std::vector(launch.times.size(), BlockStamps{UINT64_MAX, UINT64_MAX, 0, 0, 0}));
  std::vector<Device::Argument> all(arguments.begin(), arguments.end());
  all.push_back(Device::pack(stamps));
  device_.launch_packed(program->kernel(), launch.geometry, all);
  const std::vector<BlockStamps> written = stamps.download();
  if (!first_ns_) first_ns_ = std::ranges::min(written, {}, &BlockStamps::start_ns).start_ns;
  const auto ms_of = [this](uint64_t ns) { return 1e-6 * static_cast<double>(ns - *first_ns_); };
  std::ranges::transform(written, launch.times.begin(), [&](const BlockStamps& block) {
    return BlockTime{ms_of(block.start_ns), ms_of(block.end_ns),
                     static_cast<double>(block.end_cycle - block.start_cycle),
                     static_cast<unsigned>(block.multiprocessor)};
  });
}

}  // namespace hatviz

#include "interop/device.hpp"

#include <fmt/core.h>

#include <atomic>
#include <stdexcept>
#include <utility>

#include "support/error.hpp"
#include "support/stopwatch.hpp"
#include "support/timeline.hpp"

namespace hatviz {

void Device::upload(DeviceSpan to, std::span<const std::byte> from) {
  if (from.size() > to.bytes) throw std::logic_error("an upload is larger than its buffer");
  if (from.empty()) return;
  const Stopwatch watch;
  copy_to_device(to, from);
  count_copy(activity_.to_device_bytes, "host -> device", from.size(), watch.elapsed_ms());
}

void Device::upload_ahead(DeviceSpan to, std::span<const std::byte> from) {
  if (from.size() > to.bytes) throw std::logic_error("an upload is larger than its buffer");
  if (from.empty()) return;
  const Stopwatch watch;
  copy_ahead(to, from);
  count_copy(activity_.to_device_bytes, "host -> device", from.size(), watch.elapsed_ms());
}

void Device::download(DeviceSpan from, std::span<std::byte> to) {
  if (to.size() > from.bytes) throw std::logic_error("a download is larger than its buffer");
  if (to.empty()) return;
  finish();  // the copy would wait anyway; this keeps the kernels' time out of the transfer's
  const Stopwatch watch;
  copy_to_host(from, to);
  count_copy(activity_.to_host_bytes, "device -> host", to.size(), watch.elapsed_ms());
}

uint32_t Device::read_flag(DeviceSpan from) {
  uint32_t flag = 0;
  copy_to_host(from, std::as_writable_bytes(std::span(&flag, 1)));
  return flag;
}

std::unique_ptr<Program> Device::compile(const ProgramSource& /*source*/) const {
  throw std::logic_error(info_.backend + " compiles nothing at run time");
}

void Device::count_copy(uint64_t& total, const char* direction, size_t bytes, double ms) {
  total += bytes;
  activity_.transfer_ms += ms;
  if (timeline::is_on()) {
    timeline::add({timeline::Track::transfers, &total == &activity_.to_device_bytes ? "upload" : "download",
                   timeline::now_ms() - ms, ms, fmt::format("{} bytes", bytes)});
  }
  if (tracing_.copies)
    fmt::print(tracing_.stream, "[COPY] {}: {} bytes in {:.3f} ms\n", direction, bytes, ms);
}

std::string Device::obstacle(const Module& module) const {
  return module.needs_fp64 && !info_.has_fp64 ? "it has no double precision" : "";
}

void Device::prepare(const Module& module) {
  if (loaded_.contains(&module)) return;
  if (const std::string why = obstacle(module); !why.empty()) {
    throw BackendError(
        fmt::format("{} cannot run {}: {}. Choose another device", info_.name, module.name, why));
  }
  if (tracing_.code) fmt::print(tracing_.stream, "// module {}\n{}\n", module.name, module.source);
  is_compiling_ = !info_.is_host;
  load(module);
  loaded_.insert(&module);
}

void Device::launch_packed(const Kernel& wanted, const Geometry& geometry,
                           std::span<const Argument> arguments) {
  const Kernel kernel = substitute != nullptr ? substitute->kernel_for(wanted) : wanted;
  const std::vector<KernelParameter>& parameters = kernel.entry->parameters;
  if (arguments.size() != parameters.size()) {
    throw std::logic_error(fmt::format("{} takes {} arguments", kernel.entry->name, parameters.size()));
  }
  std::vector<void*> values(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].bytes != parameters[i].bytes || arguments[i].is_pointer != parameters[i].is_pointer) {
      throw std::logic_error(fmt::format("argument {} of {} has the wrong type", i + 1, kernel.entry->name));
    }
    values[i] = const_cast<void*>(arguments[i].value);  // cuLaunchKernel's type; nothing writes through it
  }
  std::optional<Coverage> coverage = std::exchange(coverage_, std::nullopt);
  if (geometry.grid.volume() == 0) return;
  if (watcher != nullptr && watcher->take_launch(kernel, geometry, arguments, std::move(coverage))) return;
  if (kernel.entry->function == nullptr) prepare(*kernel.module);
  announce(kernel.entry->name, geometry);
  if (auto& [entry, occupied] = footprints_[kernel.entry->name];
      std::exchange(entry, kernel.entry) != kernel.entry) {
    occupied = footprint(kernel, geometry);
    if (info_.api == "OpenCL") is_compiling_ = true;  // PoCL, for one, makes machine code at the first launch
  }
  enqueue(kernel, geometry, values);
}

void Device::run_tasks(std::string_view name, size_t count, const std::function<void(size_t)>& task) {
  const Geometry geometry{{static_cast<unsigned>(count)}, {}};
  announce(name, geometry);
  const Stopwatch watch;
  if (std::optional<Coverage> coverage = std::exchange(coverage_, std::nullopt)) {
    parallel_for(count, watcher->wrap_tasks(name, count, task, std::move(*coverage)));
  } else {
    parallel_for(count, task);
  }
  record(name, geometry, watch.elapsed_ms());
}

void Device::announce(std::string_view name, const Geometry& geometry) {
  if (timeline::is_on()) queued_ms_.push_back(timeline::now_ms());
  if (!tracing_.dispatch || !announced_.emplace(name).second) return;
  if (announced_.size() == 1) fmt::print(tracing_.stream, "[INFO] Using {}: {}\n", info_.kind, info_.name);
  fmt::print(tracing_.stream,
             "[INFO] Dispatching the {} kernel\n"
             "        \\_ BlocksPerGrid   = {}\n"
             "        \\_ ThreadsPerBlock = {}\n",
             info_.api, to_string(geometry.grid), to_string(geometry.block));
  // HAT's format has no line for the kernel's name, so one is added only from the second kernel on.
  if (announced_.size() > 1) fmt::print(tracing_.stream, "        \\_ Name            = {}\n", name);
}

namespace {
std::atomic<uint64_t> completed_launches{0};
}  // namespace

uint64_t launches_completed() {
  return completed_launches;
}

void Device::count_completed(uint64_t launches) {
  completed_launches += launches;
}

void Device::record(std::string_view name, const Geometry& geometry, double ms,
                    std::shared_ptr<const KernelProfile> profile) {
  ++completed_launches;
  const auto known = footprints_.find(name);
  activity_.add(LaunchSummary{std::string(name), geometry, 1, ms, ms,
                              known != footprints_.end() ? known->second.second : Footprint(),
                              std::move(profile)});
  if (!timeline::is_on()) return;
  // A device reports only how long a launch took. Its start is taken to be when it was queued, or when the
  // one before it ended, whichever is later.
  const double start_ms =
      std::max(busy_until_ms_, queued_ms_.empty() ? timeline::now_ms() - ms : queued_ms_.front());
  if (!queued_ms_.empty()) queued_ms_.pop_front();
  busy_until_ms_ = start_ms + ms;
  timeline::add({timeline::Track::launches, std::string(name), start_ms, ms,
                 fmt::format("{}, grid {}, block {}", info_.backend, to_string(geometry.grid),
                             to_string(geometry.block))});
}

double Device::time_together(const std::function<void()>& work) {
  finish();
  const Stopwatch watch;
  work();
  finish();
  return watch.elapsed_ms();
}

Activity Device::take_activity() {
  collect_timings();
  is_compiling_ = false;
  return std::exchange(activity_, {});
}

void Device::parallel_for(size_t /*count*/, const std::function<void(size_t)>& /*task*/) {
  throw std::logic_error(info_.backend + " does not run host code");
}

std::unique_ptr<SharedBuffer> Device::share(unsigned /*gl_buffer*/, size_t /*bytes*/) {
  throw std::logic_error(info_.backend + " does not share GL buffers");
}

Timed time_on(Device& device, const std::function<void()>& work) {
  device.finish();
  device.take_activity();
  const Stopwatch watch;
  work();
  const double wall_ms = watch.elapsed_ms();
  Activity activity = device.take_activity();
  return {device.info().is_gpu && !activity.launches.empty() ? activity.kernel_ms() : wall_ms,
          std::move(activity)};
}

}  // namespace hatviz

#include "interop/sampler.hpp"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "interop/cuda/nvrtc.hpp"
#include "interop/emu/fatbin.hpp"
#include "interop/flag_reader.hpp"
#include "interop/ptx/ptx.hpp"
#include "support/error.hpp"
#include "support/machine.hpp"

namespace hatviz {
namespace {

constexpr size_t kMostCopiedBytes = 256 << 20;

DeviceInfo describe_sampler(const emu::Card& card, bool as_gpu) {
  Traits traits = kEmuTraits;
  traits.has_warpgroups = card.compute_capability == 90;
  return {
      .backend = "emu",
      .traits = traits,
      .name = std::string(card.title),
      .kind = "emulated GPU",
      .api = "emulated CUDA",
      .driver = "sampler",
      .compute_capability = fmt::format("{}.{}", card.compute_capability / 10, card.compute_capability % 10),
      .units = card.multiprocessors,
      .unit_name = "SMs",
      .memory_bytes = total_memory_bytes(),
      .is_gpu = as_gpu,
      .emulated = true,
      .float_fma_per_s = card.float_fma_per_s(),
      .double_fma_per_s = card.float_fma_per_s() / card.fp64_ratio,
      .threads_to_fill = uint64_t{4} * card.threads_per_multiprocessor * card.multiprocessors,
      .most_shared_bytes = card.most_shared_bytes_per_block()};
}

/// Zeroed at first.
struct SampledMemory {
  SampledMemory(size_t size, std::string_view purpose) : bytes(allocate_pages(size, purpose).first(size)) {}
  SampledMemory(const SampledMemory&) = delete;
  SampledMemory& operator=(const SampledMemory&) = delete;
  ~SampledMemory() { free_pages(bytes); }

  const std::span<std::byte> bytes;
};

struct SampledCode {
  SampledCode(std::string text, std::string_view compiled_from)
      : ptx(std::move(text)), source(compiled_from), image(ptx) {}

  const std::string ptx;
  const std::string source;
  const ptx::Image image;
};

class SampledProgram final : public Program {
 public:
  SampledProgram(const ProgramSource& source, std::shared_ptr<const SampledCode> compiled)
      : Program(source, &code_), code_(std::move(compiled)) {}

 private:
  std::shared_ptr<const SampledCode> code_;  ///< its address is the kernel's handle
};

/// A launch that has not been run.
struct HeldLaunch {
  std::shared_ptr<const SampledCode> code;
  std::string kernel;
  Geometry geometry;
  std::vector<std::string> values{};
  std::map<uint64_t, std::shared_ptr<SampledMemory>> memory{};  ///< by the address that the kernel knows
  DeviceSpan output{};
};

class EmulatedSampler final : public Sampler, public FlagReader, Device::Watcher {
 public:
  EmulatedSampler(const emu::Card& card, bool as_gpu, const std::atomic<bool>& cancel)
      : Sampler(describe_sampler(card, as_gpu)), card_(card), cancel_(cancel) {
    watcher = this;
  }

  DeviceSpan allocate(size_t bytes, std::string_view purpose) override {
    const auto memory = std::make_shared<SampledMemory>(bytes, purpose);
    const uint64_t address = std::exchange(next_address_, next_address_ + (bytes / 4096 + 2) * 4096);
    memory_[address] = memory;
    return {address, bytes};
  }
  void release(DeviceSpan memory) noexcept override { memory_.erase(memory.handle); }
  void finish() override {}
  Flags finish_with_flags(DeviceSpan /*flags*/) override { return {}; }

  std::unique_ptr<Program> compile(const ProgramSource& source) const override {
    std::string ptx =
        cuda::compile_for_emulator({source.name, source.text, card_.compute_capability, source.is_shader},
                                   source.file.empty() ? source.name : source.file, true);
    ptx.resize(std::strlen(ptx.c_str()));
    const auto code = std::make_shared<const SampledCode>(std::move(ptx), source.text);
    if (!code->image.has_kernel(source.name)) throw_missing_kernel("NVRTC", source);
    return std::make_unique<SampledProgram>(source, code);
  }

  KernelProfile run_block(size_t launch, Dim3 block, const RequestObserver& observe) const override {
    return run(held_[launch], {.counts = true, .observe = observe, .only_block = block});
  }
  DeviceSpan output_of(size_t launch) const override { return held_[launch].output; }
  std::string_view ptx_of(size_t launch) const override { return held_[launch].code->ptx; }
  std::string_view source_of(size_t launch) const override { return held_[launch].code->source; }

 private:
  // The other launches wait until something needs their results, so those at the end are never run.
  bool take_launch(const Kernel& kernel, const Geometry& geometry, std::span<const Argument> arguments,
                   std::optional<Coverage> coverage) override {
    if (coverage && !coverage->patches) return true;
    if (!coverage) {
      waiting_.push_back(hold(kernel, geometry, arguments));
      return true;
    }
    if (coverage->starts_again) {
      launches.clear();
      held_.clear();
      copied_ = 0;
    }
    if (!waiting_.empty()) catch_up();
    launches.push_back({kernel.entry->name, geometry, std::move(*coverage)});
    held_.push_back(hold(kernel, geometry, arguments));
    return true;
  }
  Task wrap_tasks(std::string_view /*name*/, size_t /*count*/, const Task& task,
                  Coverage /*coverage*/) override {
    return task;
  }

  HeldLaunch hold(const Kernel& kernel, const Geometry& geometry, std::span<const Argument> arguments) {
    HeldLaunch launch{code_of(kernel), kernel.entry->name, geometry};
    for (const Argument& argument : arguments) {
      launch.values.emplace_back(static_cast<const char*>(argument.value), argument.bytes);
      const uint64_t address = argument.is_pointer ? *static_cast<const uint64_t*>(argument.value) : 0;
      const auto above = memory_.upper_bound(address);
      if (above == memory_.begin()) continue;
      const auto& [start, memory] = *std::prev(above);
      launch.memory[start] = memory;
      if (&argument == arguments.data()) launch.output = {start, memory->bytes.size()};
    }
    return launch;
  }

  std::shared_ptr<const SampledCode> code_of(const Kernel& kernel) {
    if (kernel.entry->function != nullptr)
      return *static_cast<std::shared_ptr<const SampledCode>*>(kernel.entry->function);
    std::shared_ptr<const SampledCode>& code = modules_[kernel.module];
    if (code) return code;
    const auto image = emu::newest_ptx(kernel.module->fatbin, card_.compute_capability);
    if (!image) throw BackendError(fmt::format("{} has no PTX for the {}", kernel.module->name, card_.title));
    return code = std::make_shared<const SampledCode>(std::string(image->ptx), "");
  }

  /// Runs the launches that wait. Those that are held first get copies of the memory, as it was for them.
  void catch_up() {
    std::map<const SampledMemory*, std::shared_ptr<SampledMemory>> copies;
    for (; copied_ < held_.size(); ++copied_) {
      for (auto& [address, memory] : held_[copied_].memory) {
        if (!copies.contains(memory.get()) && copied_bytes_ + memory->bytes.size() <= kMostCopiedBytes) {
          copied_bytes_ += memory->bytes.size();
          const auto copy = copies[memory.get()] =
              std::make_shared<SampledMemory>(memory->bytes.size(), "the overlay");
          std::ranges::copy(memory->bytes, copy->bytes.begin());
        }
        if (const auto copy = copies.find(memory.get()); copy != copies.end()) memory = copy->second;
      }
    }
    for (const HeldLaunch& launch : std::exchange(waiting_, {})) run(launch, {.threads = usable_threads()});
  }

  KernelProfile run(const HeldLaunch& held, ptx::Launch launch) const {
    std::vector<void*> values;
    values.reserve(held.values.size());
    for (const std::string& value : held.values) values.push_back(const_cast<char*>(value.data()));
    for (const auto& [address, memory] : held.memory)
      launch.memory.push_back({address, memory->bytes.size(), memory->bytes.data()});
    launch.grid = held.geometry.grid;
    launch.block = held.geometry.block;
    launch.shared_bytes = held.geometry.shared_bytes;
    launch.arguments = values.data();
    launch.print = [](std::string_view /*text*/) {};
    launch.multiprocessors = card_.multiprocessors;
    launch.fp64_cost = card_.fp64_ratio;
    launch.interrupt = &cancel_;
    return held.code->image.run(held.kernel, launch).profile;
  }

  std::byte* bytes_at(DeviceSpan span) {
    catch_up();
    const auto& [start, memory] = *std::prev(memory_.upper_bound(span.handle));
    return memory->bytes.data() + (span.handle - start);
  }
  void copy_to_device(DeviceSpan to, std::span<const std::byte> from) override {
    std::ranges::copy(from, bytes_at(to));
  }
  void copy_to_host(DeviceSpan from, std::span<std::byte> to) override {
    std::copy_n(bytes_at(from), to.size(), to.begin());
  }
  void load(const Module& /*module*/) override {}
  void enqueue(const Kernel& /*kernel*/, const Geometry& /*geometry*/,
               std::span<void*> /*arguments*/) override {
    throw std::logic_error("the sampler takes every launch as its own watcher");
  }

  const emu::Card& card_;
  const std::atomic<bool>& cancel_;
  uint64_t next_address_ = uint64_t{1} << 40;  ///< none is given out twice
  std::map<uint64_t, std::shared_ptr<SampledMemory>> memory_;
  std::map<const Module*, std::shared_ptr<const SampledCode>> modules_;
  std::vector<HeldLaunch> held_;  ///< for each of `launches`
  std::vector<HeldLaunch> waiting_;
  size_t copied_ = 0;  ///< of those that are held
  size_t copied_bytes_ = 0;
};

}  // namespace

std::string sampler_problem() {
  return "";
}

std::unique_ptr<Sampler> open_sampler(const emu::Card& card, bool as_gpu, const std::atomic<bool>& cancel) {
  return std::make_unique<EmulatedSampler>(card, as_gpu, cancel);
}

}  // namespace hatviz

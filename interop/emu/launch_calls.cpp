// Modules and launches.
#include <algorithm>
#include <cstring>

#include "interop/emu/calls.hpp"
#include "interop/emu/executor.hpp"
#include "interop/emu/fatbin.hpp"

namespace hatviz::emu::calls {
namespace {

/// A launch's own copy of its arguments, with device addresses turned into host ones.
struct BoundArguments {
  std::vector<std::string> values;
  std::vector<Call::Access> accesses;
};

BoundArguments bind(const Call& call, const KernelEntry& entry, void** arguments) {
  BoundArguments bound;
  for (const KernelParameter& parameter : entry.parameters) {
    std::string& value = bound.values.emplace_back(static_cast<const char*>(*arguments++), parameter.bytes);
    CUdeviceptr address = 0;
    if (parameter.is_pointer) std::memcpy(&address, value.data(), sizeof address);
    if (address == 0) continue;
    const DeviceRange range = call->memory.find(address, 0, CUDA_ERROR_ILLEGAL_ADDRESS);
    std::memcpy(value.data(), &range.host, sizeof address);
    bound.accesses.push_back({range.allocation, parameter.is_written});
  }
  return bound;
}

}  // namespace

void ModuleLoadData(Call& call, CUmodule* module, const void* image) {
  const Module* source = module_with_fatbin(image);
  require(source != nullptr, CUDA_ERROR_INVALID_IMAGE, "only kernels built into hatviz can be emulated");
  bool has_cubin = false;
  bool has_ptx = false;
  for (const FatbinImage& candidate : list_images(source->fatbin)) {
    if (candidate.fits(call->machine.compute_capability)) (candidate.is_ptx ? has_ptx : has_cubin) = true;
  }
  if (!has_cubin) {
    if (!has_ptx) throw Failure{CUDA_ERROR_NO_BINARY_FOR_GPU};
    if (call->machine.driver_version < CUDA_VERSION) throw Failure{CUDA_ERROR_UNSUPPORTED_PTX_VERSION};
    call->observed.compiled_ptx = true;
  }
  *module = call->modules.add({source, call.device()});
}

void ModuleUnload(Call& call, CUmodule module) {
  call.wait_for_device();
  call->modules.remove(module);
  std::erase_if(call->functions.all(),
                [&](const auto& function) { return function.second.module == module; });
}

void ModuleGetFunction(Call& call, CUfunction* function, CUmodule module, const char* name) {
  const Module& source = *call->modules.at(module).module;
  require(std::any_of(source.entries.begin(), source.entries.end(),
                      [&](const KernelEntry& entry) { return std::strcmp(entry.name, name) == 0; }),
          CUDA_ERROR_NOT_FOUND, "the module has no such kernel");
  *function = call->functions.add({Kernel(source, name), module});
}

void FuncSetAttribute(Call& call, CUfunction function, CUfunction_attribute attribute, int value) {
  require(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, CUDA_ERROR_NOT_SUPPORTED,
          "only the limit on shared memory is emulated");
  require(value >= 0 && value <= 227 << 10, CUDA_ERROR_INVALID_VALUE,
          "a block has at most 227 KB of shared memory");
  call->functions.at(function).most_shared_bytes = static_cast<unsigned>(value);
}

// Host code has no registers to count, and a module's kernels share one section for their shared memory.
void FuncGetAttribute(Call& call, int* /*value*/, CUfunction_attribute /*attribute*/, CUfunction function) {
  call->functions.at(function);
  throw Failure{CUDA_ERROR_NOT_SUPPORTED};
}

void OccupancyMaxActiveBlocksPerMultiprocessor(Call& call, int* /*blocks*/, CUfunction function,
                                               int /*block_threads*/, size_t /*shared_bytes*/) {
  call->functions.at(function);
  throw Failure{CUDA_ERROR_NOT_SUPPORTED};
}

void LaunchKernel(Call& call, CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                  unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                  CUstream stream, void** arguments, void** extra) {
  const FunctionState found = call->functions.at(function);
  const Geometry geometry{{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}};
  require(call->modules.at(found.module).device == call.device(), CUDA_ERROR_INVALID_HANDLE,
          "the kernel was loaded in another context");
  require(geometry.block.volume() > 0 && geometry.block.volume() <= 1024 && block_z <= 64,
          CUDA_ERROR_INVALID_VALUE, "a block has 1 to 1024 threads");
  require(geometry.grid.volume() > 0 && grid_x < 1U << 31 && grid_y <= 65535 && grid_z <= 65535,
          CUDA_ERROR_INVALID_VALUE, "the grid is empty or too large");
  require(extra == nullptr, CUDA_ERROR_NOT_SUPPORTED, "packed arguments are not emulated");
  require(shared_bytes <= found.most_shared_bytes, CUDA_ERROR_INVALID_VALUE,
          "the kernel has not been allowed that much shared memory");
  // On the host even the launch's shared memory is an array of fixed size.
  require(shared_bytes == 0 || shared_bytes >= found.kernel.module->host_shared_memory.size(),
          CUDA_ERROR_ILLEGAL_ADDRESS, "the kernel uses more shared memory than its launch asks for");

  BoundArguments bound = bind(call, *found.kernel.entry, arguments);
  const std::vector<Call::Access> accesses = bound.accesses;
  auto work = [found, geometry, seed = call->seed++, bound = std::move(bound)]() mutable {
    std::vector<void*> values;
    for (std::string& value : bound.values) values.push_back(value.data());
    Grid grid{found.kernel, geometry, values.data(), {}, seed};
    for (const Call::Access& access : bound.accesses) grid.memory.push_back(&access.allocation->memory);
    run_grid(grid);
  };
  call.enqueue(stream, found.kernel.entry->name, std::move(work), accesses);
}

}  // namespace hatviz::emu::calls

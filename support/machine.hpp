// What the host offers this process.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace hatviz {

std::string processor_name();
/// The processors in this process's affinity mask.
int usable_threads();
uint64_t total_memory_bytes();
/// What can be allocated without swapping or passing the cgroup's limit.
uint64_t available_memory_bytes();

/// Zeroed, page-aligned memory, refused with OutOfMemory rather than left to the kernel's OOM killer.
std::span<std::byte> allocate_pages(size_t bytes, std::string_view purpose);
void free_pages(std::span<std::byte> pages) noexcept;

}  // namespace hatviz

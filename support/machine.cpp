#include "support/machine.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <optional>

#include "support/cgroup.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace hatviz {
namespace {

/// What follows `key` on the first line that starts with it.
std::string field(const std::string& path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(key)) continue;
    const size_t start = line.find_first_not_of(" \t:", key.size());
    return start == std::string::npos ? "" : line.substr(start);
  }
  return "";
}

std::optional<uint64_t> number_field(const std::string& path, std::string_view key) {
  const std::string text = field(path, key);
  return parse_integer(text.substr(0, text.find(' ')));
}

}  // namespace

std::string processor_name() {
  const std::string name(trim(field("/proc/cpuinfo", "model name")));
  return name.empty() ? "CPU" : name;
}

int usable_threads() {
  static const double quota = std::ceil(group_limits().cores.value_or(INFINITY));
  cpu_set_t mask;
  const auto allowed = static_cast<double>(
      sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : sysconf(_SC_NPROCESSORS_ONLN));
  return static_cast<int>(std::max(1.0, std::min(allowed, quota)));
}

uint64_t total_memory_bytes() {
  return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
}

uint64_t available_memory_bytes() {
  const auto system_kib = number_field("/proc/meminfo", "MemAvailable");
  return std::min(system_kib ? *system_kib * 1024 : total_memory_bytes(),
                  group_limits().free_bytes.value_or(UINT64_MAX));
}

std::span<std::byte> allocate_pages(size_t bytes, std::string_view purpose) {
  constexpr size_t kWorthAsking = 16 << 20;
  void* pages = MAP_FAILED;
  if (bytes < kWorthAsking || bytes <= available_memory_bytes()) {
    pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  }
  if (pages == MAP_FAILED) throw_out_of_memory("host", purpose, bytes, available_memory_bytes());
  // Faulting a picture in 4 KiB at a time costs as much as computing it.
  madvise(pages, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(pages), bytes};
}

void free_pages(std::span<std::byte> pages) noexcept {
  munmap(pages.data(), pages.size());
}

}  // namespace hatviz

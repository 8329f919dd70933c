#include "interop/emu/guarded_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <new>

#include "support/geometry.hpp"

namespace hatviz::emu {
namespace {

constexpr size_t kGuardBytes = 64 << 20;
constexpr size_t kAlignment = 16;  // the widest vector load
constexpr uint32_t kPoison = 0x7FF8'DEAD;

const size_t page_bytes = static_cast<size_t>(sysconf(_SC_PAGESIZE));
constinit thread_local FaultTrap* active_trap = nullptr;
struct sigaction previous_action {};

std::byte poison_at(const std::byte* address) {
  return static_cast<std::byte>(kPoison >> (reinterpret_cast<uintptr_t>(address) % 4 * 8));
}

void on_fault(int /*signal*/, siginfo_t* info, void* /*context*/) {
  if (active_trap != nullptr && active_trap->absorb(info->si_addr)) return;
  sigaction(SIGSEGV, &previous_action, nullptr);  // the access repeats, and whoever was here before gets it
}

}  // namespace

void poison(std::span<std::byte> memory) {
  size_t i = 0;
  for (; i < memory.size() && reinterpret_cast<uintptr_t>(&memory[i]) % 4 != 0; ++i)
    memory[i] = poison_at(&memory[i]);
  for (; i + 4 <= memory.size(); i += 4) std::memcpy(&memory[i], &kPoison, 4);
  for (; i < memory.size(); ++i) memory[i] = poison_at(&memory[i]);
}

GuardedMemory::GuardedMemory(size_t bytes) {
  const size_t padded = divide_up(bytes, kAlignment) * kAlignment;
  const size_t accessible = divide_up(padded, page_bytes) * page_bytes;
  const size_t reserved = accessible + 2 * kGuardBytes;
  void* start = mmap(nullptr, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  reserved_ = {static_cast<std::byte*>(start), reserved};
  accessible_ = reserved_.subspan(kGuardBytes, accessible);
  bytes_ = accessible_.last(padded).first(bytes);
  if (mprotect(accessible_.data(), accessible, PROT_READ | PROT_WRITE) != 0) {
    munmap(start, reserved);
    throw std::bad_alloc();
  }
  poison(accessible_);
}

GuardedMemory::~GuardedMemory() {
  munmap(reserved_.data(), reserved_.size());
}

bool GuardedMemory::fences_in(const void* address) const {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(reserved_.data()) <
         reserved_.size();
}

std::optional<ptrdiff_t> GuardedMemory::find_stray_write() const {
  const auto before = static_cast<size_t>(bytes_.data() - accessible_.data());
  for (const std::span<std::byte> margin :
       {accessible_.first(before), accessible_.subspan(before + bytes_.size())}) {
    for (const std::byte& byte : margin) {
      if (byte != poison_at(&byte)) return &byte - bytes_.data();
    }
  }
  return std::nullopt;
}

FaultTrap::FaultTrap(std::vector<const GuardedMemory*> watched) : watched_(std::move(watched)) {
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, &previous_action);
  active_trap = this;
}

FaultTrap::~FaultTrap() {
  active_trap = nullptr;
  sigaction(SIGSEGV, &previous_action, nullptr);
}

// Opening the page lets the thread run on to its end, which spares unwinding a fiber from a signal handler.
// The fault ends the context, so the page is never trusted again.
bool FaultTrap::absorb(void* address) {
  if (std::none_of(watched_.begin(), watched_.end(),
                   [&](auto* memory) { return memory->fences_in(address); })) {
    return false;
  }
  auto* byte = static_cast<std::byte*>(address);
  if (address_ == nullptr) address_ = byte;
  return mprotect(byte - reinterpret_cast<uintptr_t>(byte) % page_bytes, page_bytes,
                  PROT_READ | PROT_WRITE) == 0;
}

}  // namespace hatviz::emu

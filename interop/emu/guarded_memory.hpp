// Emulated device memory: poisoned when new, and fenced in so that a stray access is noticed.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace hatviz::emu {

/// As a float or a double, a NaN; as a pixel, not opaque; as a count or an index, absurdly large.
void poison(std::span<std::byte> memory);

/// The memory ends against inaccessible pages. Before it, and in the few bytes that alignment leaves
/// after it, lies poison that is checked for writes.
class GuardedMemory {
 public:
  /// Throws std::bad_alloc.
  explicit GuardedMemory(size_t bytes);
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;
  ~GuardedMemory();

  std::span<std::byte> bytes() const { return bytes_; }
  bool fences_in(const void* address) const;
  /// The offset of a write into the margins, if there was one.
  std::optional<ptrdiff_t> find_stray_write() const;

 private:
  std::span<std::byte> reserved_;
  std::span<std::byte> accessible_;
  std::span<std::byte> bytes_;
};

/// While it lives, this thread's accesses to the guard pages of `watched` are recorded instead of being
/// fatal.
class FaultTrap {
 public:
  explicit FaultTrap(std::vector<const GuardedMemory*> watched);
  FaultTrap(const FaultTrap&) = delete;
  FaultTrap& operator=(const FaultTrap&) = delete;
  ~FaultTrap();

  /// The first such access, or null.
  const std::byte* address() const { return address_; }
  /// For the signal handler: records the access and lets it proceed, if it is one of ours.
  bool absorb(void* address);

 private:
  std::vector<const GuardedMemory*> watched_;
  const std::byte* volatile address_ = nullptr;
};

}  // namespace hatviz::emu

// What a kernel compiled for the host knows about the thread that it is running as.
#pragma once

#include <cstdint>

#include "interop/module.hpp"

namespace hatviz::host {

/// Lets the threads of a block wait for each other. Only the emulator provides one.
class Scheduler {
 public:
  virtual void barrier(int line) = 0;
  /// Waits for the lanes in `mask`, and returns the value that `lane` passed.
  virtual uint64_t shuffle(unsigned mask, uint64_t value, unsigned lane) = 0;
  /// Waits for the lanes in `mask`, and returns a bit for each that passed true.
  virtual unsigned ballot(unsigned mask, bool vote) = 0;
  /// Ends the launch, saying that this thread does `what`. It never returns.
  virtual void fail(const char* what) = 0;

 protected:
  ~Scheduler() = default;
};

struct Thread {
  Dim3 thread_index;
  Dim3 block_index;
  Dim3 block;
  Dim3 grid;
  Scheduler* scheduler = nullptr;

  unsigned lane() const {
    return (thread_index.x + block.x * (thread_index.y + block.y * thread_index.z)) % 32;
  }
};

inline constinit thread_local Thread thread;

}  // namespace hatviz::host

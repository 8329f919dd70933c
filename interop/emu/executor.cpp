#include "interop/emu/executor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <numeric>
#include <random>

#include "interop/dialect/host_thread.hpp"
#include "interop/emu/failure.hpp"
#include "interop/emu/fiber.hpp"

namespace hatviz::emu {
namespace {

constexpr unsigned kWarpSize = 32;

std::vector<unsigned> shuffled(uint64_t count, std::mt19937_64& random) {
  std::vector<unsigned> order(count);
  std::iota(order.begin(), order.end(), 0U);
  std::shuffle(order.begin(), order.end(), random);
  return order;
}

/// Runs each thread of a block until it ends or has to wait, and lets the waiting ones go when all are there.
class BlockRunner final : public host::Scheduler {
 public:
  BlockRunner(const Grid& grid, const FaultTrap& trap, std::mt19937_64& random)
      : grid_(grid), trap_(trap), random_(random), order_(shuffled(grid.geometry.block.volume(), random)) {
    for (unsigned i = 0; i < order_.size(); ++i) threads_.push_back({grid.geometry.block.position(i)});
  }

  void run(Dim3 block_index) {
    host::thread = {{}, block_index, grid_.geometry.block, grid_.geometry.grid, this};
    poison(grid_.kernel.module->host_shared_memory);
    if (grid_.kernel.module->synchronises) {
      run_on_fibers();
      return;
    }
    for (const unsigned i : order_) {
      host::thread.thread_index = threads_[i].index;
      grid_.kernel.entry->run_thread(grid_.arguments);
      check_trap();
    }
  }

  void barrier(int line) override {
    running_->line = line;
    wait(State::at_barrier);
  }
  uint64_t shuffle(unsigned mask, uint64_t value, unsigned lane) override {
    return exchange(mask, value, lane);
  }
  unsigned ballot(unsigned mask, bool vote) override {
    return static_cast<unsigned>(exchange(mask, vote ? 1 : 0, std::nullopt));
  }
  void fail(const char* what) override {
    complaint_ = what;
    wait(State::ended);
  }

 private:
  enum class State { ready, at_barrier, at_warp_operation, ended };
  struct Thread {
    Dim3 index;
    State state = State::ready;
    std::unique_ptr<Fiber> fiber{};
    int line = 0;
    unsigned mask = 0;
    std::optional<unsigned> source_lane{};  ///< none for a ballot
    uint64_t given = 0;
    uint64_t taken = 0;
  };

  void wait(State state) {
    running_->state = state;
    running_->fiber->yield();
  }

  uint64_t exchange(unsigned mask, uint64_t value, std::optional<unsigned> source_lane) {
    Thread& self = *running_;
    self.mask = mask;
    self.given = value;
    self.source_lane = source_lane;
    wait(State::at_warp_operation);
    return self.taken;
  }

  void run_on_fibers() {
    for (Thread& thread : threads_) thread.state = State::ready;
    do {
      std::shuffle(order_.begin(), order_.end(), random_);
      for (const unsigned i : order_) {
        if (threads_[i].state == State::ready) step(threads_[i]);
      }
    } while (release_warps() || release_barrier());
  }

  void step(Thread& thread) {
    if (!thread.fiber) {
      if (idle_.empty()) idle_.push_back(std::make_unique<Fiber>());
      thread.fiber = std::move(idle_.back());
      idle_.pop_back();
      thread.fiber->start(
          [](void* self) {
            const Grid& grid = static_cast<BlockRunner*>(self)->grid_;
            grid.kernel.entry->run_thread(grid.arguments);
          },
          this);
    }
    running_ = &thread;
    host::thread.thread_index = thread.index;
    if (thread.fiber->resume()) {
      thread.state = State::ended;
      idle_.push_back(std::move(thread.fiber));
    }
    if (complaint_ != nullptr) fail(thread, complaint_);
    check_trap();
  }

  bool release_warps() {
    bool released = false;
    for (size_t i = 0; i < threads_.size(); ++i) {
      if (threads_[i].state != State::at_warp_operation) continue;
      const size_t first = i - i % kWarpSize;
      const std::span warp =
          std::span(threads_).subspan(first, std::min<size_t>(kWarpSize, threads_.size() - first));
      if ((threads_[i].mask >> (i - first) & 1) == 0)
        fail(threads_[i], "is not in the mask of its own warp operation");
      released |= release_lanes(warp, threads_[i].mask);
    }
    return released;
  }

  static bool release_lanes(std::span<Thread> warp, unsigned mask) {
    unsigned present = 0;
    unsigned votes = 0;
    for (unsigned lane = 0; lane < warp.size(); ++lane) {
      if ((mask >> lane & 1) == 0 || warp[lane].state == State::ended) continue;
      if (warp[lane].state != State::at_warp_operation || warp[lane].mask != mask) return false;
      present |= 1U << lane;
      votes |= (warp[lane].given != 0 ? 1U : 0U) << lane;
    }
    for (unsigned lane = 0; lane < warp.size(); ++lane) {
      if ((present >> lane & 1) == 0) continue;
      Thread& thread = warp[lane];
      thread.state = State::ready;
      if (!thread.source_lane) {
        thread.taken = votes;
      } else if ((present >> *thread.source_lane & 1) != 0) {
        thread.taken = warp[*thread.source_lane].given;
      } else {
        poison(std::as_writable_bytes(std::span(&thread.taken, 1)));
      }
    }
    return true;
  }

  bool release_barrier() {
    const auto waiting = std::find_if(threads_.begin(), threads_.end(),
                                      [](const Thread& thread) { return thread.state != State::ended; });
    if (waiting == threads_.end()) return false;
    if (waiting->state == State::at_warp_operation) fail(*waiting, "waits for lanes that never come");
    for (Thread& thread : threads_) {
      if (thread.state != State::at_barrier || thread.line != waiting->line) {
        fail(thread,
             fmt::format("never reaches the __syncthreads() on line {}: a divergent barrier", waiting->line));
      }
      thread.state = State::ready;
    }
    return true;
  }

  std::string locate(Dim3 thread_index) const {
    return fmt::format("in {}, thread {} of block {}", grid_.kernel.entry->name, to_string(thread_index),
                       to_string(host::thread.block_index));
  }

  [[noreturn]] void fail(const Thread& thread, const std::string& what) const {
    throw Failure{CUDA_ERROR_LAUNCH_FAILED, locate(thread.index) + " " + what};
  }

  void check_trap() const {
    const std::byte* address = trap_.address();
    if (address == nullptr) return;
    const auto memory =
        *std::find_if(grid_.memory.begin(), grid_.memory.end(),
                      [&](const GuardedMemory* candidate) { return candidate->fences_in(address); });
    throw Failure{
        CUDA_ERROR_ILLEGAL_ADDRESS,
        fmt::format("{} went out of bounds, to byte {} of a buffer of {}", locate(host::thread.thread_index),
                    address - memory->bytes().data(), memory->bytes().size())};
  }

  const Grid& grid_;
  const FaultTrap& trap_;
  std::mt19937_64& random_;
  std::vector<unsigned> order_;
  std::vector<Thread> threads_;
  std::vector<std::unique_ptr<Fiber>> idle_;
  Thread* running_ = nullptr;
  const char* complaint_ = nullptr;
};

}  // namespace

void run_grid(const Grid& grid) {
  static std::mutex one_at_a_time;  // __shared__ variables are statics
  const std::lock_guard lock(one_at_a_time);
  std::mt19937_64 random(grid.seed);
  const FaultTrap trap(grid.memory);
  BlockRunner runner(grid, trap, random);
  for (const unsigned block : shuffled(grid.geometry.grid.volume(), random)) {
    runner.run(grid.geometry.grid.position(block));
  }
  for (const GuardedMemory* memory : grid.memory) {
    if (const auto offset = memory->find_stray_write()) {
      throw Failure{CUDA_ERROR_ILLEGAL_ADDRESS,
                    fmt::format("{} wrote out of bounds, to byte {} of a buffer of {}",
                                grid.kernel.entry->name, *offset, memory->bytes().size())};
    }
  }
}

}  // namespace hatviz::emu

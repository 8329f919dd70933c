// A stack of its own for one emulated thread, with the switches announced to the sanitizers.
#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <boost/context/stack_context.hpp>
#include <cstddef>

namespace hatviz::emu {

/// Runs one job after another, each from start() until it returns, pausing at every yield().
class Fiber {
 public:
  using Job = void (*)(void* argument);

  Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  void start(Job job, void* argument);
  /// From outside. Returns whether the job has ended.
  bool resume();
  /// From inside.
  void yield();

 private:
  [[noreturn]] static void enter(boost::context::detail::transfer_t from);
  void arrive(boost::context::detail::transfer_t from, void* fake_stack);

  boost::context::stack_context stack_;
  boost::context::detail::fcontext_t other_side_;
  Job job_ = nullptr;
  void* argument_ = nullptr;
  // What the sanitizers need to know of the two sides.
  [[maybe_unused]] const void* caller_stack_ = nullptr;
  [[maybe_unused]] size_t caller_stack_bytes_ = 0;
  [[maybe_unused]] void* tsan_self_ = nullptr;
  [[maybe_unused]] void* tsan_caller_ = nullptr;
};

}  // namespace hatviz::emu

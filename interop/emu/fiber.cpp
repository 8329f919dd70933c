#include "interop/emu/fiber.hpp"

#include <boost/context/protected_fixedsize_stack.hpp>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define IF_ASAN(statement) statement
#else
#define IF_ASAN(statement)
#endif
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#define IF_TSAN(statement) statement
#else
#define IF_TSAN(statement)
#endif

namespace hatviz::emu {
namespace {

using boost::context::detail::jump_fcontext;
using boost::context::detail::make_fcontext;
using boost::context::detail::transfer_t;

constexpr size_t kStackBytes = 128 << 10;

}  // namespace

// Boost's fiber class has no place for the sanitizers' calls, so this uses the layer beneath it.
Fiber::Fiber()
    : stack_(boost::context::protected_fixedsize_stack(kStackBytes).allocate()),
      other_side_(make_fcontext(stack_.sp, stack_.size, enter)) {
  IF_TSAN(tsan_self_ = __tsan_create_fiber(0));
}

Fiber::~Fiber() {
  IF_TSAN(__tsan_destroy_fiber(tsan_self_));
  IF_ASAN(__asan_unpoison_memory_region(static_cast<char*>(stack_.sp) - stack_.size, stack_.size));
  boost::context::protected_fixedsize_stack(kStackBytes).deallocate(stack_);
}

void Fiber::start(Job job, void* argument) {
  job_ = job;
  argument_ = argument;
}

bool Fiber::resume() {
  [[maybe_unused]] void* fake_stack = nullptr;
  const auto inside = other_side_;
  IF_ASAN(
      __sanitizer_start_switch_fiber(&fake_stack, static_cast<char*>(stack_.sp) - stack_.size, stack_.size));
  IF_TSAN(tsan_caller_ = __tsan_get_current_fiber());
  IF_TSAN(__tsan_switch_to_fiber(tsan_self_, 0));
  other_side_ = jump_fcontext(inside, this).fctx;
  IF_ASAN(__sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr));
  return job_ == nullptr;
}

void Fiber::yield() {
  void* fake_stack = nullptr;
  const auto outside = other_side_;
  IF_ASAN(__sanitizer_start_switch_fiber(&fake_stack, caller_stack_, caller_stack_bytes_));
  IF_TSAN(__tsan_switch_to_fiber(tsan_caller_, 0));
  const transfer_t from = jump_fcontext(outside, nullptr);
  arrive(from, fake_stack);
}

void Fiber::arrive(transfer_t from, [[maybe_unused]] void* fake_stack) {
  IF_ASAN(__sanitizer_finish_switch_fiber(fake_stack, &caller_stack_, &caller_stack_bytes_));
  other_side_ = from.fctx;
}

void Fiber::enter(transfer_t from) {
  auto* self = static_cast<Fiber*>(from.data);
  self->arrive(from, nullptr);
  for (;;) {
    self->job_(self->argument_);
    self->job_ = nullptr;
    self->yield();
  }
}

}  // namespace hatviz::emu

// Turns a kernel function compiled for the host into a KernelEntry.
#pragma once

#include <cstring>
#include <tuple>
#include <type_traits>
#include <utility>

#include "interop/dialect/host_thread.hpp"

namespace hatviz::host {

/// A kernel that `Waits` at barriers is only ever run a thread at a time.
template <auto Function, bool Waits>
class Entry;

template <class... Parameters, void (*Function)(Parameters...), bool Waits>
class Entry<Function, Waits> {
 public:
  static KernelEntry named(const char* name) {
    KernelEntry entry{name, {describe<Parameters>()...}, run_thread, nullptr};
    if constexpr (!Waits) entry.run_block = run_block;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
      entry.run_thread = run_thread_avx2;
      if constexpr (!Waits) entry.run_block = run_block_avx2;
    }
#endif
    return entry;
  }

 private:
  template <class T>
  static KernelParameter describe() {
    return {sizeof(T), std::is_pointer_v<T>,
            std::is_pointer_v<T> && !std::is_const_v<std::remove_pointer_t<T>>};
  }

  static std::tuple<Parameters...> unpack(void* const* arguments) {
    std::tuple<Parameters...> values;
    std::apply([&](Parameters&... value) { (std::memcpy(&value, *arguments++, sizeof(Parameters)), ...); },
               values);
    return values;
  }

  static void run_thread(void* const* arguments) {
    std::apply(Function, unpack(arguments));
  }

  static void run_block(void* const* arguments) {
    const std::tuple<Parameters...> values = unpack(arguments);
    const Dim3 block = thread.block;
    for (unsigned z = 0; z < block.z; ++z) {
      for (unsigned y = 0; y < block.y; ++y) {
        for (unsigned x = 0; x < block.x; ++x) {
          thread.thread_index = {x, y, z};
          std::apply([](const Parameters&... value) { Function(value...); }, values);
        }
      }
    }
  }

#ifdef __x86_64__
  // Baseline x86-64 turns each fma() and floorf() into a library call.
  [[gnu::target("avx2,fma"), gnu::flatten]] static void run_thread_avx2(void* const* arguments) {
    std::apply([](const Parameters&... value) { Function(value...); }, unpack(arguments));
  }
  [[gnu::target("avx2,fma"), gnu::flatten]] static void run_block_avx2(void* const* arguments) {
    run_block(arguments);
  }
#endif
};

}  // namespace hatviz::host

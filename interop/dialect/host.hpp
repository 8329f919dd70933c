// The kernel dialect for the host compiler, for the cpu and emu back ends. See docs/dialect.md.
// Only generated module files include this, having defined HATVIZ_SHARED_SECTION.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>
#include <type_traits>
#include <utility>

#include "interop/dialect/host_thread.hpp"
#include "interop/dialect/host_wmma.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): these names are CUDA's
#define KERNEL static inline
#define GLOBAL
#define LOCAL
#define __device__
#define sinpif(x) sinf(3.14159265F * (x))
#define cospif(x) cosf(3.14159265F * (x))
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
// One section per module, so that the emulator can poison it before each block.
#define __shared__ static __attribute__((section(HATVIZ_SHARED_SECTION)))
#define threadIdx (::hatviz::host::thread.thread_index)
#define blockIdx (::hatviz::host::thread.block_index)
#define blockDim (::hatviz::host::thread.block)
#define gridDim (::hatviz::host::thread.grid)
#define __syncthreads() ::hatviz::host::thread.scheduler->barrier(__LINE__)

namespace hatviz::host::dialect {

using std::fma;
using std::max;
using std::min;

constexpr unsigned warpSize = 32;

struct alignas(8) float2 {
  float x, y;
};
struct alignas(16) float4 {
  float x, y, z, w;
};

inline double rsqrt(double x) {
  return 1 / std::sqrt(x);
}
inline float rsqrtf(float x) {
  return 1 / std::sqrt(x);
}
inline unsigned __float_as_uint(float x) {
  return std::bit_cast<unsigned>(x);
}
inline float __uint_as_float(unsigned x) {
  return std::bit_cast<float>(x);
}

inline long __double_as_longlong(double x) {
  return std::bit_cast<long>(x);
}
inline double __longlong_as_double(long x) {
  return std::bit_cast<double>(x);
}

template <class T>
T atomicAdd(T* address, std::type_identity_t<T> value) {
  return std::atomic_ref(*address).fetch_add(value, std::memory_order_relaxed);
}
template <class T, class Choose>
T atomic_choose(T* address, T value, Choose choose) {
  const std::atomic_ref shared(*address);
  T old = shared.load(std::memory_order_relaxed);
  while (!shared.compare_exchange_weak(old, choose(old, value), std::memory_order_relaxed)) {
  }
  return old;
}
template <class T>
T atomicMin(T* address, std::type_identity_t<T> value) {
  return atomic_choose(address, value, [](T a, T b) { return min(a, b); });
}
template <class T>
T atomicMax(T* address, std::type_identity_t<T> value) {
  return atomic_choose(address, value, [](T a, T b) { return max(a, b); });
}

template <class T>
T __shfl_sync(unsigned mask, T value, unsigned lane) {
  static_assert(sizeof(T) <= sizeof(uint64_t));
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  bits = thread.scheduler->shuffle(mask, bits, lane % warpSize);
  std::memcpy(&value, &bits, sizeof value);
  return value;
}
template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned delta) {
  return __shfl_sync(mask, value, thread.lane() + delta < warpSize ? thread.lane() + delta : thread.lane());
}
template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned delta) {
  return __shfl_sync(mask, value, thread.lane() >= delta ? thread.lane() - delta : thread.lane());
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, unsigned flip) {
  return __shfl_sync(mask, value, thread.lane() ^ flip);
}
inline unsigned __ballot_sync(unsigned mask, bool vote) {
  return thread.scheduler->ballot(mask, vote);
}
inline void __syncwarp(unsigned mask = ~0U) {
  thread.scheduler->ballot(mask, false);
}

}  // namespace hatviz::host::dialect
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

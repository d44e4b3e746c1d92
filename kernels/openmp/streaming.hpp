#pragma once

#include <atomic>
#include <bit>
#include <cstdint>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

// Non-temporal stores of single elements, which Highway does not offer.
namespace spatter {

#if defined(__x86_64__)

inline constexpr bool kCanStream = true;
inline void stream(double* cell, double value) {
  _mm_stream_si64(reinterpret_cast<long long*>(cell), std::bit_cast<long long>(value));
}
inline void finish_streaming() { _mm_sfence(); }

#elif defined(__aarch64__) && !defined(__AARCH64EB__)

inline constexpr bool kCanStream = true;
inline void stream(double* cell, double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  asm("stnp %w1, %w2, %0" : "=Q"(*cell) : "r"(bits), "r"(bits >> 32));
}
inline void finish_streaming() { std::atomic_thread_fence(std::memory_order_release); }

#else

inline constexpr bool kCanStream = false;
inline void stream(double* cell, double value) { *cell = value; }
inline void finish_streaming() {}

#endif

}  // namespace spatter

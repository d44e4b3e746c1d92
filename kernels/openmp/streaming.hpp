#pragma once

#include <atomic>
#include <bit>
#include <cstdint>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

// Non-temporal stores of one or two elements, which Highway does not offer.
namespace spatter {

/// Two neighbours. They are streamed to an address that is a multiple of 16.
using Pair [[gnu::vector_size(16)]] = double;

#if defined(__x86_64__)

inline constexpr bool kCanStream = true;
// Not _mm_stream_si64: clang sees the double behind it, and makes an ordinary store.
inline void stream(double* cell, double value) {
  asm("movnti %1, %0" : "=m"(*cell) : "r"(std::bit_cast<std::uint64_t>(value)));
}
inline void stream(double* cells, Pair pair) { _mm_stream_pd(cells, pair); }
inline void finish_streaming() { _mm_sfence(); }

#elif defined(__aarch64__) && !defined(__AARCH64EB__)

inline constexpr bool kCanStream = true;
inline void stream(double* cell, double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  asm("stnp %w1, %w2, %0" : "=Q"(*cell) : "r"(bits), "r"(bits >> 32));
}
inline void stream(double* cells, Pair pair) {
  asm("stnp %d1, %d2, %0" : "=Q"(*reinterpret_cast<Pair*>(cells)) : "w"(pair[0]), "w"(pair[1]));
}
inline void finish_streaming() { std::atomic_thread_fence(std::memory_order_release); }

#else

inline constexpr bool kCanStream = false;
inline void stream(double* cell, double value) { *cell = value; }
inline void stream(double* cells, Pair pair) { *reinterpret_cast<Pair*>(cells) = pair; }
inline void finish_streaming() {}

#endif

}  // namespace spatter

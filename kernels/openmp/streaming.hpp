#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <type_traits>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

// Non-temporal stores of 4, 8 and 16 bytes, which Highway does not offer.
namespace spatter {

template <class T>
struct Bundle {
  /// 16 bytes of neighbours. They are streamed to an address that is a multiple of 16.
  using Type [[gnu::vector_size(16)]] = T;
  static constexpr int kLanes = 16 / sizeof(T);
};

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

#if defined(__x86_64__)

inline constexpr bool kCanStream = true;
// Not _mm_stream_si64: clang sees the double behind it, and makes an ordinary store.
template <class T>
void stream(T* cell, T value) {
  asm("movnti %1, %0" : "=m"(*cell) : "r"(std::bit_cast<BitsOf<T>>(value)));
}
template <class T>
void stream_bundle(T* cells, typename Bundle<T>::Type values) {
  _mm_stream_pd(reinterpret_cast<double*>(cells), reinterpret_cast<__m128d>(values));
}
inline void finish_streaming() { _mm_sfence(); }

#elif defined(__aarch64__) && !defined(__AARCH64EB__)

inline constexpr bool kCanStream = true;
template <class T>
void stream(T* cell, T value) {
  if constexpr (sizeof(T) == 8) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    asm("stnp %w1, %w2, %0" : "=Q"(*cell) : "r"(bits), "r"(bits >> 32));
  } else {
    *cell = value;  // the least that it streams is a pair of 4 bytes
  }
}
template <class T>
void stream_bundle(T* cells, typename Bundle<T>::Type values) {
  const auto pair = reinterpret_cast<Bundle<double>::Type>(values);
  asm("stnp %d1, %d2, %0"
      : "=Q"(*reinterpret_cast<typename Bundle<T>::Type*>(cells))
      : "w"(pair[0]), "w"(pair[1]));
}
inline void finish_streaming() { std::atomic_thread_fence(std::memory_order_release); }

#else

inline constexpr bool kCanStream = false;
template <class T>
void stream(T* cell, T value) {
  *cell = value;
}
template <class T>
void stream_bundle(T* cells, typename Bundle<T>::Type values) {
  *reinterpret_cast<typename Bundle<T>::Type*>(cells) = values;
}
inline void finish_streaming() {}

#endif

}  // namespace spatter

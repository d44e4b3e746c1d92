#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

// Non-temporal stores of 4, 8 and 16 bytes, which Highway does not offer.
namespace spatter {

/// Neighbours in a register. They are streamed to an address that is a multiple of their size.
template <class T, int Bytes = 16, bool IsVector = (Bytes > sizeof(T))>
struct Bundle {
  using Type [[gnu::vector_size(Bytes)]] = T;
  static constexpr int kLanes = Bytes / sizeof(T);
};

/// g++ would keep a vector of one lane in memory.
template <class T, int Bytes>
struct Bundle<T, Bytes, false> {
  using Type = T;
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

/// Streams whole floats, 16 bytes at a time where `to` is aligned for that.
[[gnu::always_inline]] inline void stream_bytes(char* to, const char* from, std::int64_t bytes) {
  const auto copy = [&]<class Word>(Word word) {
    std::memcpy(&word, from, sizeof word);
    if constexpr (sizeof word == 16) stream_bundle(reinterpret_cast<float*>(to), word);
    if constexpr (sizeof word < 16) stream(reinterpret_cast<Word*>(to), word);
    to += sizeof word;
    from += sizeof word;
    bytes -= sizeof word;
  };
  if ((reinterpret_cast<std::uintptr_t>(to) & 4) != 0 && bytes >= 4) copy(std::uint32_t());
  if ((reinterpret_cast<std::uintptr_t>(to) & 8) != 0 && bytes >= 8) copy(std::uint64_t());
  while (bytes >= 32) {
    copy(Bundle<float>::Type());
    copy(Bundle<float>::Type());
  }
  if (bytes >= 16) copy(Bundle<float>::Type());
  if (bytes >= 8) copy(std::uint64_t());
  if (bytes >= 4) copy(std::uint32_t());
}

}  // namespace spatter

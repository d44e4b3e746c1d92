// Parts of a row that are held in vector registers. There is no include guard: this is included
// inside a namespace, after loops.hpp, once for each of Highway's targets.

/// `Bytes` of neighbouring elements: a power of two, up to a cache line.
template <class T, int Bytes>
struct Piece {
  // SVE's vectors have no size when compiling, so it gets NEON's.
  static constexpr int kEach =
      std::min<int>(Bytes, HWY_ARCH_X86 ? std::max(HWY_MAX_BYTES, 16) : 16);
  static constexpr int kCount = Bytes / kEach;
  typename Bundle<T, kEach>::Type vectors[kCount];

  SPATTER_INLINE static Piece at(const char* from) {
    Piece piece;
#pragma GCC unroll 4
    for (int k = 0; k < kCount; ++k) std::memcpy(&piece.vectors[k], from + k * kEach, kEach);
    return piece;
  }

  SPATTER_INLINE void add(const char* from) { add(at(from)); }
  SPATTER_INLINE void add(const Piece& other) {
#pragma GCC unroll 4
    for (int k = 0; k < kCount; ++k) vectors[k] += other.vectors[k];
  }

  SPATTER_INLINE void scale(T factor) {
#pragma GCC unroll 4
    for (int k = 0; k < kCount; ++k) vectors[k] *= factor;
  }

  SPATTER_INLINE void put(char* to) const {
#pragma GCC unroll 4
    for (int k = 0; k < kCount; ++k) std::memcpy(to + k * kEach, &vectors[k], kEach);
  }

  /// `to` is a multiple of `Bytes`, which is at least 16.
  SPATTER_INLINE void stream_to(char* to) const {
#pragma GCC unroll 4
    for (int k = 0; k < kCount; ++k) {
      T* const cells = reinterpret_cast<T*>(to + k * kEach);
      if constexpr (kEach > 16) {
        const hwy::HWY_NAMESPACE::CappedTag<T, kEach / sizeof(T)> tag;
        Stream(LoadU(tag, reinterpret_cast<const T*>(&vectors[k])), tag, cells);
      } else {
        stream_bundle(cells, vectors[k]);
      }
    }
  }
};

/// Only pieces of 32 bytes or more gain from wider vectors, so the baseline target alone has loops
/// for the others.
template <int Bytes>
constexpr bool kIsCompiledHere = Bytes >= 32 || HWY_TARGET == HWY_STATIC_TARGET;

/// Calls `make(bytes)` with the largest size of a Piece that is at most `most`, as a constant.
template <int Least, int Bytes = 64, class Make>
auto with_piece(Index most, const Make& make) {
  if constexpr (Bytes > Least) {
    if (most < Bytes) return with_piece<Least, Bytes / 2>(most, make);
  }
  return make(std::integral_constant<int, Bytes>());
}

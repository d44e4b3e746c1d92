#include "kernels/openmp/moves/loops.hpp"

namespace spatter {
namespace {

#include "kernels/openmp/moves/elements_inl.hpp"

// Scalar loads, unrolled. Neighbours in a dense target are stored 16 bytes at a time.
template <Form F, class T, class Entry, int Batch, bool Streams, bool Prefetches>
struct Scalar : ItemTraits<F, T, Entry, Batch> {
  static constexpr bool kStreams = Streams;
  // A replay's dense side may be unaligned.
  static constexpr bool kReplays = !Streams || F.scatters;
  static constexpr bool kHoldsList = Batch >= 4 && !F.nested;
  static constexpr bool kFetchesTarget = F.scatters && !Streams;
  static constexpr bool kExists = !F.counts &&
                                  (!Streams || (kCanStream && F.operation == Operation::kAssign)) &&
                                  (!Prefetches || F.gathers || kFetchesTarget);
  static constexpr int kLanes = Bundle<T>::kLanes;

  template <int Level, class O>
  SPATTER_INLINE static void fetch(const O& o, Index j, const Lookahead& ahead) {
#pragma GCC unroll 16
    for (int k = 0; k < Batch; ++k) {
      if constexpr (F.gathers)
        prefetch<Level>(o.source, ahead.source + sizeof(T) * source_at<F>(o, j + k));
      if constexpr (kFetchesTarget)
        prefetch<Level>(o.target, ahead.target + sizeof(T) * target_at<F>(o, j + k));
    }
  }

  template <class O>
  SPATTER_INLINE static void move(const O& o, Index j, const Lookahead& ahead) {
    if constexpr (Prefetches) {
      SPATTER_AT_LEVEL(ahead.level, fetch<kLevel>(o, j + ahead.entries, ahead);)
    }
    if constexpr (Batch >= kLanes && !F.scatters) {
#pragma GCC unroll 8
      for (int k = 0; k < Batch; k += kLanes) {
        const auto values = load_bundle(o, j + k, std::make_index_sequence<kLanes>());
        if constexpr (Streams) {
          stream_bundle(o.target + j + k, values);
        } else {
          std::memcpy(o.target + j + k, &values, sizeof values);
        }
      }
    } else if constexpr (F.operation == Operation::kAssign && !Streams) {
      // Through integer registers, from which recent cores store twice as often.
#pragma GCC unroll 16
      for (int k = 0; k < Batch; ++k)
        std::memcpy(o.target + target_at<F>(o, j + k), o.source + source_at<F>(o, j + k),
                    sizeof(T));
    } else {
#pragma GCC unroll 16
      for (int k = 0; k < Batch; ++k) move_one<F, Streams>(o, j + k);
    }
  }

  template <class O, std::size_t... Lane>
  SPATTER_INLINE static auto load_bundle(const O& o, Index j,
                                         std::index_sequence<Lane...> /*all*/) {
    return typename Bundle<T>::Type{o.source[source_at<F>(o, j + Lane)]...};
  }
};

template <bool Streams, bool Prefetches>
struct Flavour {
  template <Form F, class T, class Entry, int Batch>
  using Item = Scalar<F, T, Entry, Batch, Streams, Prefetches>;
};

template <bool Streams>
Loops flavoured(const LoopKey& key) {
  return key.prefetches ? look_up<Flavour<Streams, true>::template Item>(key)
                        : look_up<Flavour<Streams, false>::template Item>(key);
}

}  // namespace

Loops scalar_loops(const LoopKey& key) {
  return key.streams ? flavoured<true>(key) : flavoured<false>(key);
}

}  // namespace spatter

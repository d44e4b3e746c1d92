#include "kernels/openmp/moves/loops.hpp"

// Rows and fields, in the loops that an application would have.
namespace spatter {
namespace {

// A `Fields` or `Width` of 0 is the shape's. An application's compiler knows small ones.
template <Form F, class T, class Entry, int Fields, int Width>
void move_rows(const Operands& operands, const Span& span, const Share& share) {
  const auto lists = Typed<T, Entry>::of(operands);
  const int fields = Fields > 0 ? Fields : operands.shape.fields;
  const Index width = Width > 0 ? Width : operands.shape.width;
  std::array<T*, (Fields > 0 ? Fields : kMostFields)> targets;
  std::array<const T*, targets.size()> sources;
  for (int field = 0; field < fields; ++field) {
    targets[field] = static_cast<T*>(operands.target[field]) + span.target * width;
    sources[field] = static_cast<const T*>(operands.source[field]) + span.source * width;
    // Or g++ adds the span's offsets again in each access, which leaves fewer misses in flight.
    asm("" : "+r"(targets[field]), "+r"(sources[field]));
  }
  for (Index begin = share.first; begin < share.end; begin += share.step) {
    const Index end = std::min(share.end, begin + share.chunk);
    for (Index j = begin; j < end; ++j) {
      const Index entry = F.nested ? lists.inner[j] : j;
      const Index from = width * (F.gathers ? lists.gather[entry] : j);
      const Index to = width * (F.scatters ? lists.scatter[entry] : j);
      for (int field = 0; field < fields; ++field) {
        T* __restrict const target = targets[field] + to;
        const T* __restrict const source = sources[field] + from;
#pragma omp simd if (simd : F.operation == Operation::kAssign || F.operation == Operation::kAdd)
        for (Index k = 0; k < width; ++k) store<F.operation>(target[k], source[k]);
      }
    }
  }
}

template <AlongList Loop>
constexpr Loops kOnly = {.along_list = Loop};

template <Form F, class T, class Entry>
Loops loops_for(const Shape& shape) {
  if constexpr (F.counts) {
    return {};
  } else {
    // Two or three coordinates are what meshes and particles have.
    if constexpr (!F.nested && (F.gathers || F.scatters) && F.operation != Operation::kExchange) {
      if (shape.fields == 3 && shape.width == 1) return kOnly<move_rows<F, T, Entry, 3, 1>>;
      if (shape.fields == 1 && shape.width == 3) return kOnly<move_rows<F, T, Entry, 1, 3>>;
      if (shape.fields == 2 && shape.width == 1) return kOnly<move_rows<F, T, Entry, 2, 1>>;
      if (shape.fields == 1 && shape.width == 2) return kOnly<move_rows<F, T, Entry, 1, 2>>;
      if (shape.fields == 2 && shape.width == 2) return kOnly<move_rows<F, T, Entry, 2, 2>>;
    }
    return shape.width == 1 ? kOnly<move_rows<F, T, Entry, 0, 1>>
                            : kOnly<move_rows<F, T, Entry, 0, 0>>;
  }
}

template <class T, class Entry, std::size_t... Row>
Loops look_up(const LoopKey& key, std::index_sequence<Row...> /*forms*/) {
  constexpr std::array kTable = {loops_for<kForms[Row], T, Entry>...};
  return kTable[key.form](key.shape);
}

}  // namespace

Loops plain_row_loops(const LoopKey& key) {
  return with_types(key.shape, [&](auto element, auto entry) {
    return look_up<decltype(element), decltype(entry)>(key,
                                                       std::make_index_sequence<kForms.size()>());
  });
}

}  // namespace spatter

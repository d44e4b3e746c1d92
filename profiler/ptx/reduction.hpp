#pragma once

#include <cstdint>

#include "profiler/ptx/decoder.hpp"

namespace spatter::ptx {

/// The operations of atom, red and redux.
enum class Reduction : std::uint8_t { kAdd, kMin, kMax, kAnd, kOr, kXor, kInc, kDec, kExch, kCas };

Reduction take_reduction(Decoder& decoder);

/// What `old` becomes. Only kCas uses `c`.
std::uint64_t reduce(Reduction reduction, Type type, std::uint64_t old, std::uint64_t b,
                     std::uint64_t c = 0);

}  // namespace spatter::ptx

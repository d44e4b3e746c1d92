// atom and red. Lanes take their turns from the lowest up, which is one of the legal orders.

#include <cmath>

#include "profiler/ptx/addressing.hpp"
#include "profiler/ptx/reduction.hpp"

namespace spatter::ptx {
namespace {

std::uint64_t reduce_reals(Reduction reduction, Type type, std::uint64_t old, std::uint64_t b) {
  const auto element = [&](unsigned shift) {
    const double x = decode_real(old >> shift, type);
    const double y = decode_real(b >> shift, type);
    if (reduction == Reduction::kAdd) return encode_real(x + y, type);
    return encode_real(reduction == Reduction::kMin ? std::fmin(x, y) : std::fmax(x, y), type);
  };
  return type.packed ? element(0) | element(16) << 16 : element(0);
}

// Each element of a vector is updated on its own.
void update(const Instruction& in, Warp& warp, Mask lanes) {
  const unsigned size = in.type.bytes;
  const unsigned bytes = size * in.target_count;
  const auto reduction = static_cast<Reduction>(in.mode);
  Accessor accessor(in, warp, lanes, Access::kAtomic, bytes);
  const Doubt operands = warp.doubt_of_sources(in, lanes);
  const Register& swapped_in = warp.source(in, reduction == Reduction::kCas ? 2 : 1);
  std::array<Doubt, 8> returned;
  for_each_lane(lanes, [&](unsigned lane) {
    std::array<std::uint64_t, 8> old;  // A target may be a later element's source.
    for (unsigned i = 0; i < in.target_count; ++i) {
      const Cell cell = accessor.at(lane, bytes) + std::uint64_t{size} * i;
      const Origin origin = cell.origin(size);
      old[i] = cell.read(size);
      cell.write(reduce(reduction, in.type, old[i], warp.source(in, 1 + i)[lane], swapped_in[lane]),
                 combine(reduction == Reduction::kExch ? kKnown : origin, operands.of(lane)), size);
      returned[i].add(Mask{1} << lane, origin);
    }
    for (unsigned i = 0; i < in.target_count; ++i) warp.target(in, i).values[lane] = old[i];
  });
  for (unsigned i = 0; i < in.target_count; ++i)
    warp.target(in, i).doubt.replace(returned[i], lanes);
  accessor.report(lanes, bytes, size);
}

}  // namespace

Reduction take_reduction(Decoder& decoder) {
  return static_cast<Reduction>(decoder.take_required(
      {"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"}));
}

std::uint64_t reduce(Reduction reduction, Type type, std::uint64_t old, std::uint64_t b,
                     std::uint64_t c) {
  if (type.is_real() && reduction <= Reduction::kMax) return reduce_reals(reduction, type, old, b);
  const Integer t(type);
  switch (reduction) {
    case Reduction::kAdd:
      return old + b;
    case Reduction::kMin:
      return t.rank(b) < t.rank(old) ? b : old;
    case Reduction::kMax:
      return t.rank(b) > t.rank(old) ? b : old;
    case Reduction::kAnd:
      return old & b;
    case Reduction::kOr:
      return old | b;
    case Reduction::kXor:
      return old ^ b;
    case Reduction::kInc:
      return t(old) >= t(b) ? 0 : old + 1;
    case Reduction::kDec:
      return t(old) == 0 || t(old) > t(b) ? b : old - 1;
    case Reduction::kExch:
      return b;
    case Reduction::kCas:
      return t(old) == t(b) ? c : old;
  }
  return old;
}

bool decode_atomic(Decoder& decoder) {
  const bool returns = decoder.opcode() == "atom";
  if (!returns && decoder.opcode() != "red") return false;
  Instruction& in = decoder.instruction;
  decoder.ignore_ordering();
  decoder.take("noftz");
  const Reduction reduction = take_reduction(decoder);
  const std::size_t address = returns ? 1 : 0;
  const std::size_t count = address + (reduction == Reduction::kCas ? 3 : 2);
  decoder.expect_operands(count, count + (decoder.take("L2::cache_hint") ? 1 : 0));
  const auto vector = decoder.take_one_of({"v2", "v4", "v8"});
  const std::size_t length = vector ? 2U << *vector : 1;
  in.type = decoder.take_type();
  if (vector && (!in.type.is_real() || reduction > Reduction::kMax))
    decoder.refuse("a vector takes add, min or max of reals");
  const auto elements = [&](std::size_t operand) {
    if (decoder.elements(operand).size() != length || length * in.type.bytes > 16)
      decoder.refuse("its vector has the wrong length");
    return decoder.elements(operand);
  };
  for (std::size_t i = 0; i < length; ++i)
    in.add_target(returns ? decoder.target(elements(0)[i]) : kDiscard);
  decoder.take_address(decoder.operand(address), decoder.take_space());
  for (std::size_t i = address + 1; i < count; ++i) {
    for (const Operand& value : elements(i)) in.add_source(decoder.source(value, in.type));
  }
  in.mode = static_cast<std::uint32_t>(reduction);
  in.kind = Instruction::Kind::kEffect;
  in.flow = Instruction::Flow::kUpdate;
  in.run = update;
  return true;
}

}  // namespace spatter::ptx

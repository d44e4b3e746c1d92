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

void update(const Instruction& in, Warp& warp, Mask lanes) {
  const unsigned size = in.type.bytes;
  const auto reduction = static_cast<Reduction>(in.mode);
  Accessor accessor(in, warp, lanes, Access::kAtomic, size);
  const Doubt operands = warp.doubt_of_sources(in, lanes);
  Doubt returned;
  for_each_lane(lanes, [&](unsigned lane) {
    const Cell cell = accessor.at(lane, size);
    const std::uint64_t old = cell.read(size);
    const Origin origin = cell.origin(size);
    cell.write(reduce(reduction, in.type, old, warp.source(in, 1)[lane], warp.source(in, 2)[lane]),
               combine(reduction == Reduction::kExch ? kKnown : origin, operands.of(lane)), size);
    warp.target(in).values[lane] = old;
    returned.add(Mask{1} << lane, origin);
  });
  warp.target(in).doubt.replace(returned, lanes);
  accessor.report(lanes, size, size);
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
  in.type = decoder.take_type();
  in.add_target(returns ? decoder.target(decoder.operand(0)) : kDiscard);
  decoder.take_address(decoder.operand(address), decoder.take_space());
  for (std::size_t i = address + 1; i < count; ++i)
    in.add_source(decoder.source(decoder.operand(i), in.type));
  in.mode = static_cast<std::uint32_t>(reduction);
  in.kind = Instruction::Kind::kEffect;
  in.flow = Instruction::Flow::kUpdate;
  in.run = update;
  return true;
}

}  // namespace spatter::ptx

// Loads, stores and copies.

#include <algorithm>

#include "profiler/ptx/addressing.hpp"
#include "profiler/ptx/decoder.hpp"

namespace spatter::ptx {
namespace {

using Flow = Instruction::Flow;

template <class Element>
Doubt doubt_of(const std::array<Element, kWarpSize>& origins, Mask lanes) {
  Element differences = 0;
  for (const Element other : origins) differences |= other ^ origins[0];
  Doubt doubt;
  const auto add = [&](Mask some, Element bytes) {
    for (unsigned i = 0; i < sizeof(Element); ++i)
      doubt.add(some, static_cast<Origin>(bytes >> 8 * i));
  };
  if (differences == 0) {
    add(lanes, origins[0]);
  } else {
    for_each_lane(lanes, [&](unsigned lane) { add(Mask{1} << lane, origins[lane]); });
  }
  return doubt;
}

// Each lane's element, `offset` into its `bytes`. Most loads are of one address or of neighbours.
template <class Element>
void read_element(Accessor& accessor, Mask lanes, unsigned bytes, unsigned offset, Lanes& values,
                  std::array<Element, kWarpSize>& origins) {
  constexpr unsigned kSize = sizeof(Element);
  if (accessor.is_run(lanes, bytes, 0)) {
    const Cell cell = accessor.at(0, bytes) + offset;
    values.fill(cell.read(kSize));
    std::memcpy(origins.data(), cell.origins, kSize);
    origins.fill(Element{origins[0]});
  } else if (accessor.is_run(lanes, bytes, kSize)) {
    const Cell cell = accessor.at(0, bytes);
    std::array<Element, kWarpSize> elements;
    std::memcpy(elements.data(), cell.bytes, sizeof elements);
    std::memcpy(origins.data(), cell.origins, sizeof origins);
    std::copy(elements.begin(), elements.end(), values.begin());
  } else {
    if (lanes != kAllLanes) origins.fill(0);
    accessor.for_each_cell(lanes, bytes, [&values, &origins, offset](unsigned lane, Cell cell) {
      std::memcpy(&origins[lane], (cell + offset).origins, kSize);
      values[lane] = (cell + offset).read(kSize);
    });
  }
}

template <class Element>
void load(const Instruction& in, Warp& warp, Mask lanes) {
  constexpr unsigned kSize = sizeof(Element);
  const unsigned bytes = kSize * in.target_count;
  Accessor accessor(in, warp, lanes, Access::kLoad, bytes);
  const Doubt address_doubt = warp.source(in, 0).doubt;
  const std::uint64_t sign = Integer(in.type).sign;
  for (unsigned i = 0; i < in.target_count; ++i) {
    Register& target = warp.target(in, i);
    std::array<Element, kWarpSize> origins;  // Of each byte.
    read_element(accessor, lanes, bytes, kSize * i, target.values, origins);
    if (sign != 0)
      assign(target, lanes, [&](unsigned lane) { return (target[lane] ^ sign) - sign; });
    Doubt doubt = doubt_of(origins, lanes);
    doubt.add(address_doubt, lanes);
    target.doubt.replace(doubt, lanes);
  }
  accessor.report(lanes, bytes, kSize);
}

template <class Element>
void store(const Instruction& in, Warp& warp, Mask lanes) {
  constexpr unsigned kSize = sizeof(Element);
  const unsigned count = in.source_count - 1;
  Accessor accessor(in, warp, lanes, Access::kStore, kSize * count);
  accessor.for_each_cell(lanes, kSize * count, [&](unsigned lane, Cell cell) {
    for (unsigned i = 0; i < count; ++i) {
      const Register& value = warp.source(in, 1 + i);
      (cell + kSize * i).write(value[lane], value.doubt.of(lane), kSize);
    }
  });
  accessor.report(lanes, kSize * count, kSize);
}

void make_access(Instruction& in, bool loads) {
  constexpr Handler kLoads[] = {load<std::uint8_t>, load<std::uint16_t>, load<std::uint32_t>,
                                load<std::uint64_t>};
  constexpr Handler kStores[] = {store<std::uint8_t>, store<std::uint16_t>, store<std::uint32_t>,
                                 store<std::uint64_t>};
  in.kind = Instruction::Kind::kEffect;
  in.flow = loads ? Flow::kLoad : Flow::kStore;
  in.run = (loads ? kLoads : kStores)[std::countr_zero(in.type.bytes)];
}

// Returns whether an operand with a cache policy comes last.
bool ignore_cache_hints(Decoder& decoder) {
  decoder.ignore({"ca", "cg", "cs", "lu", "cv", "wb", "wt", "nc", "L1::evict_normal",
                  "L1::evict_unchanged", "L1::evict_first", "L1::evict_last", "L1::no_allocate",
                  "L2::evict_normal", "L2::evict_first", "L2::evict_last", "L2::64B", "L2::128B",
                  "L2::256B"});
  return decoder.take("L2::cache_hint");
}

void decode_access(Decoder& decoder, bool loads) {
  Instruction& in = decoder.instruction;
  decoder.ignore_ordering();
  decoder.expect_operands(2, ignore_cache_hints(decoder) ? 3 : 2);
  const auto vector = decoder.take_one_of({"v2", "v4", "v8"});
  in.type = decoder.take_type();
  const auto values = decoder.elements(loads ? 0 : 1);
  if (values.size() != (vector ? 2U << *vector : 1) || values.size() * in.type.bytes > 32) {
    decoder.refuse("its vector has the wrong length");
  }
  decoder.take_address(decoder.operand(loads ? 1 : 0), decoder.take_space());
  for (const Operand& value : values) {
    if (loads) {
      in.add_target(decoder.target(value));
    } else {
      in.add_source(decoder.source(value, in.type));
    }
  }
  make_access(in, loads);
}

// `mode` bytes of local memory, from sources[0] to sources[1].
void copy_local(const Instruction& in, Warp& warp, Mask lanes) {
  if (in.mode == 0) return;
  Accessor from(in, warp, lanes, Access::kLoad, 1);
  Accessor to(in, warp, lanes, Access::kStore, 1, Space::kLocal, 1, 0);
  for_each_lane(lanes, [&](unsigned lane) {
    const Cell source = from.at(lane, in.mode);
    const Cell target = to.at(lane, in.mode);
    std::memmove(target.bytes, source.bytes, in.mode);
    std::memmove(target.origins, source.origins, in.mode);
  });
}

// cp.async completes at once. It reads sources[3] of its `mode` bytes, and the rest become zeros.
void copy_async(const Instruction& in, Warp& warp, Mask lanes) {
  const Register& wanted = warp.source(in, 3);
  warp.decide(in, Decision::kBranch, wanted, lanes);
  const auto bytes_read = [&](unsigned lane) -> unsigned {
    if (in.source_type == kPredicate) return (wanted[lane] & 1) != 0 ? 0 : in.mode;
    return std::min(static_cast<std::uint32_t>(wanted[lane]), in.mode);
  };
  Mask readers = 0;
  for_each_lane(lanes, [&](unsigned lane) { readers |= Mask{bytes_read(lane) > 0} << lane; });
  Accessor from(in, warp, readers, Access::kLoad, in.mode);
  Accessor to(in, warp, lanes, Access::kStore, in.mode, Space::kShared, 1, warp.source(in, 2)[0]);
  for_each_lane(lanes, [&](unsigned lane) {
    const Cell target = to.at(lane, in.mode);
    const unsigned bytes = bytes_read(lane);
    if (bytes > 0) {
      const Cell source = from.at(lane, bytes);
      std::memmove(target.bytes, source.bytes, bytes);
      std::memmove(target.origins, source.origins, bytes);
    }
    std::memset(target.bytes + bytes, 0, in.mode - bytes);
    std::memset(target.origins + bytes, kKnown, in.mode - bytes);
  });
  from.report(readers, in.mode, std::min(in.mode, 8U));
  to.report(lanes, in.mode, std::min(in.mode, 8U));
}

void decode_copy(Decoder& decoder) {
  Instruction& in = decoder.instruction;
  if (!decoder.take("async")) decoder.refuse();
  if (decoder.take_one_of({"commit_group", "wait_group", "wait_all"})) {
    in.run = do_nothing;
    return;
  }
  const std::size_t policy = ignore_cache_hints(decoder) ? 1 : 0;
  decoder.expect_operands(3 + policy, 4 + policy);
  const Decoder::Address target = decoder.address(decoder.operand(0), decoder.take_space());
  decoder.take_address(decoder.operand(1), decoder.take_space());
  const std::uint64_t size = decoder.operand(2).value;
  if (target.space != Space::kShared || (size != 4 && size != 8 && size != 16)) decoder.refuse();
  const Operand& wanted = decoder.operand(decoder.operand_count() - policy - 1);
  const bool is_predicate =
      wanted.kind == Operand::Kind::kName && decoder.symbol(wanted).bytes == 1;
  in.source_type = is_predicate ? kPredicate : kB32;
  in.add_source(target.base);
  in.add_source(decoder.storage.literal(target.offset));
  in.add_source(decoder.source(wanted, in.source_type));
  in.mode = size;
  in.kind = Instruction::Kind::kEffect;
  in.flow = Flow::kUpdate;
  in.run = copy_async;
}

}  // namespace

Instruction transfer_step(Instruction step, const Symbol& to, const Symbol& from) {
  const bool loads = to.space == Space::kRegister;
  if (loads && from.space == Space::kRegister) return add_step(step, to.slot, from.slot, kZero);
  step.space = Space::kLocal;
  if (to.space == from.space) {
    step.kind = Instruction::Kind::kEffect;
    step.flow = Flow::kCopy;
    step.run = copy_local;
    step.mode = to.bytes;
    step.add_source(from.slot);
    step.add_source(to.slot);
    return step;
  }
  step.type = {Type::Kind::kBits, static_cast<std::uint8_t>(to.bytes)};
  if (loads) {
    step.add_target(to.slot);
  } else {
    step.add_source(to.slot);
  }
  step.add_source(from.slot);
  make_access(step, loads);
  return step;
}

bool decode_memory(Decoder& decoder) {
  const std::string_view opcode = decoder.opcode();
  if (opcode == "ld" || opcode == "ldu" || opcode == "st") {
    decode_access(decoder, opcode != "st");
  } else if (opcode == "cp") {
    decode_copy(decoder);
  } else if (opcode == "prefetch" || opcode == "prefetchu" || opcode == "createpolicy" ||
             opcode == "membar" || opcode == "fence" || opcode == "griddepcontrol") {
    // There are no caches here, every access is seen by all threads at once, and no two grids
    // overlap.
    decoder.ignore_all();
    decoder.instruction.run = do_nothing;
  } else {
    return false;
  }
  return true;
}

}  // namespace spatter::ptx

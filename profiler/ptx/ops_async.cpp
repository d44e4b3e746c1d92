// Barriers in shared memory (mbarrier), and the bulk copies that signal them. A copy completes at
// once.

#include <algorithm>

#include "profiler/ptx/addressing.hpp"
#include "profiler/ptx/decoder.hpp"

namespace spatter::ptx {
namespace {

// The manual leaves the object's 8 bytes opaque, and bounds each count by 2^20.
struct Mbarrier {
  std::int64_t expected : 21;
  std::int64_t pending : 21;
  std::int64_t bytes : 21;
  std::uint64_t phase : 1;
};

enum Operation : std::uint32_t { kInit, kArrive, kDrop, kExpect, kComplete, kWait };

// Returns the phase before the change.
template <class Change>
std::uint64_t update(Cell cell, const Change& change) {
  auto barrier = std::bit_cast<Mbarrier>(cell.read(8));
  const std::uint64_t phase = barrier.phase;
  change(barrier);
  if (barrier.pending == 0 && barrier.bytes == 0) {
    barrier.phase ^= 1;
    barrier.pending = barrier.expected;
  }
  cell.write(std::bit_cast<std::uint64_t>(barrier), kKnown, 8);
  return phase;
}

// sources[1] is a count or a phase, and sources[2] the bytes that an arrival announces.
void use_barrier(const Instruction& in, Warp& warp, Mask lanes) {
  Accessor accessor(in, warp, lanes, Access::kAtomic, 8);
  for_each_lane(lanes, [&](unsigned lane) {
    const Cell cell = accessor.at(lane, 8);
    const auto count = static_cast<std::int32_t>(warp.source(in, 1)[lane]);
    std::uint64_t& result = warp.target(in).values[lane];
    if (in.mode == kWait) {
      result = std::bit_cast<Mbarrier>(cell.read(8)).phase != (count & 1U);
      warp.yields |= result == 0;
      return;
    }
    result = update(cell, [&](Mbarrier& barrier) {
      if (in.mode == kInit) barrier = {count, count, 0, 0};
      if (in.mode == kDrop) barrier.expected -= count;
      if (in.mode == kArrive || in.mode == kDrop) barrier.pending -= count;
      if (in.mode == kExpect) barrier.bytes += count;
      if (in.mode == kComplete) barrier.bytes -= count;
      barrier.bytes += static_cast<std::int32_t>(warp.source(in, 2)[lane]);
    });
  });
  warp.target(in).doubt.replace({}, lanes);
}

void make_barrier_use(Instruction& in, Operation operation, const Decoder::Address& address,
                      Slot result, Slot count, Slot bytes) {
  in.kind = Instruction::Kind::kEffect;
  in.run = use_barrier;
  in.mode = operation;
  in.space = address.space;
  in.offset = address.offset;
  in.add_target(result);
  for (const Slot source : {address.base, count, bytes}) in.add_source(source);
}

void decode_mbarrier(Decoder& decoder) {
  decoder.ignore_ordering();
  decoder.ignore({"b64", "noComplete", "parity"});
  if (decoder.take("inval")) {
    decoder.take_space();
    decoder.instruction.run = do_nothing;
    return;
  }
  const auto operation = static_cast<Operation>(
      std::min<unsigned>(kWait, decoder.take_required({"init", "arrive", "arrive_drop", "expect_tx",
                                                       "complete_tx", "test_wait", "try_wait"})));
  const std::size_t at = operation == kArrive || operation == kDrop || operation == kWait ? 1 : 0;
  const Slot one = decoder.storage.literal(1);
  const Slot last =
      decoder.operand_count() > at + 1 ? decoder.source(decoder.operand(at + 1), kB32) : one;
  const bool announces = decoder.take("expect_tx");
  make_barrier_use(decoder.instruction, operation,
                   decoder.address(decoder.operand(at), decoder.take_space()),
                   at == 1 ? decoder.target(decoder.operand(0)) : kDiscard, announces ? one : last,
                   announces ? last : kZero);
}

// sources[2] bytes from sources[0] to sources[1], counted as the requests of a warp whose lanes
// move 16 bytes each. sources[3] and [4] hold those lanes' addresses. `mode` is the target's space.
void copy_bulk(const Instruction& in, Warp& warp, Mask lanes) {
  constexpr unsigned kPiece = 16;
  for (unsigned i = 0; i < 3; ++i) {
    const bool is_global = (i == 0) == (in.space == Space::kGlobal) || i == 2;
    warp.decide(in, is_global ? Decision::kGlobalAddress : Decision::kOtherAddress,
                warp.source(in, i), lanes);
  }
  for_each_lane(lanes, [&](unsigned issuer) {
    const auto bytes = static_cast<std::uint32_t>(warp.source(in, 2)[issuer]);
    if (bytes % kPiece != 0)
      warp.fault(in, issuer, Fault::Kind::kMisalignedAddress, "its size is not a multiple of 16");
    for (unsigned side = 0; side < 2; ++side) {
      assign(warp.registers[in.sources[3 + side]], kAllLanes,
             [&](unsigned lane) { return warp.source(in, side)[issuer] + kPiece * lane; });
    }
    for (std::uint64_t done = 0; done < bytes; done += kPiece * kWarpSize) {
      const Mask pieces =
          kAllLanes >> (kWarpSize - std::min<std::uint64_t>(kWarpSize, (bytes - done) / kPiece));
      Accessor from(in, warp, pieces, Access::kLoad, kPiece, in.space, 3, done);
      Accessor to(in, warp, pieces, Access::kStore, kPiece, static_cast<Space>(in.mode), 4, done);
      for_each_lane(pieces, [&](unsigned lane) {
        const Cell source = from.at(lane, kPiece);
        const Cell target = to.at(lane, kPiece);
        std::memmove(target.bytes, source.bytes, kPiece);
        std::memmove(target.origins, source.origins, kPiece);
      });
      from.report(pieces, kPiece, 8);
      to.report(pieces, kPiece, 8);
    }
  });
}

void decode_bulk_copy(Decoder& decoder) {
  Instruction& in = decoder.instruction;
  decoder.ignore({"async", "bulk", "bulk_group", "L2::cache_hint"});
  if (decoder.has("tensor")) decoder.refuse();
  if (decoder.take_one_of({"commit_group", "wait_group", "prefetch"})) {
    decoder.ignore_all();
    in.run = do_nothing;
    return;
  }
  const Decoder::Address to = decoder.address(decoder.operand(0), decoder.take_space());
  const Decoder::Address from = decoder.address(decoder.operand(1), decoder.take_space());
  const Slot bytes = decoder.source(decoder.operand(2), kB32);
  for (const Decoder::Address& address : {from, to}) {
    const Slot sum = decoder.storage.new_slot();
    decoder.emit(
        add_step(decoder.step(), sum, address.base, decoder.storage.literal(address.offset)));
    in.add_source(sum);
  }
  for (const Slot source : {bytes, decoder.storage.new_slot(), decoder.storage.new_slot()})
    in.add_source(source);
  in.kind = Instruction::Kind::kEffect;
  in.flow = Instruction::Flow::kUpdate;
  in.run = copy_bulk;
  in.space = from.space;
  in.mode = static_cast<std::uint32_t>(to.space);
  if (!decoder.take("mbarrier::complete_tx::bytes")) return;
  // No other warp runs between the two, so the signal may come first.
  Instruction signal = decoder.step();
  make_barrier_use(signal, kComplete, decoder.address(decoder.operand(3), Space::kShared), kDiscard,
                   bytes, kZero);
  decoder.emit(signal);
}

// Without .noinc it adds an arrival to those pending, and makes it at once.
void decode_arrival_of_copies(Decoder& decoder) {
  decoder.ignore({"async", "mbarrier", "arrive", "b64"});
  make_barrier_use(decoder.instruction, kArrive,
                   decoder.address(decoder.operand(0), decoder.take_space()), kDiscard,
                   decoder.storage.literal(decoder.take("noinc") ? 1 : 0), kZero);
}

}  // namespace

bool decode_async(Decoder& decoder) {
  if (decoder.opcode() == "mbarrier") {
    decode_mbarrier(decoder);
  } else if (decoder.opcode() == "cp" && decoder.has("bulk") && !decoder.has("reduce")) {
    decode_bulk_copy(decoder);
  } else if (decoder.opcode() == "cp" && decoder.has("mbarrier")) {
    decode_arrival_of_copies(decoder);
  } else {
    return false;
  }
  return true;
}

}  // namespace spatter::ptx

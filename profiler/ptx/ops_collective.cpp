// Instructions in which the lanes of a warp exchange values, and barriers.

#include "profiler/ptx/reduction.hpp"
#include "profiler/ptx/warp.hpp"

namespace spatter::ptx {
namespace {

enum ShuffleMode : std::uint32_t { kUp, kDown, kButterfly, kIndex };
enum VoteMode : std::uint32_t { kAll, kAny, kUniform, kBallot };

void shuffle(const Instruction& in, Warp& warp, Mask lanes) {
  const Register value = warp.source(in, 0);  // A copy: it may be the target too.
  Doubt choice = warp.source(in, 1).doubt;
  choice.add(warp.source(in, 2).doubt, lanes);
  Doubt doubt = choice;
  for_each_lane(lanes, [&](unsigned lane) {
    const int self = static_cast<int>(lane);
    const auto b = static_cast<int>(warp.source(in, 1)[lane] & 31);
    const std::uint64_t c = warp.source(in, 2)[lane];
    const auto segment = static_cast<int>(c >> 8 & 31);
    const int limit = (self & segment) | (static_cast<int>(c & 31) & ~segment);
    const int choices[] = {self - b, self + b, self ^ b, (self & segment) | (b & ~segment)};
    const bool in_range = in.mode == kUp ? choices[kUp] >= limit : choices[in.mode] <= limit;
    const unsigned from = in_range ? choices[in.mode] : self;
    // PTX leaves an idle lane's value undefined. NVIDIA's reduction sample relies on a zero.
    const bool takes_part = (lanes >> from & 1) != 0;
    warp.target(in, 0).values[lane] = takes_part ? value[from] : 0;
    warp.target(in, 1).values[lane] = in_range;
    doubt.add(Mask{1} << lane, takes_part ? value.doubt.of(from) : kUndefined);
  });
  warp.target(in, 0).doubt.replace(doubt, lanes);
  warp.target(in, 1).doubt.replace(choice, lanes);
}

// target = result(source, the lanes that take part with this one, this lane).
template <class Result>
void combine_lanes(const Instruction& in, Warp& warp, Mask lanes, const Result& result) {
  const Register value = warp.source(in, 0);
  Doubt doubt = warp.registers[in.members].doubt;
  for_each_lane(lanes, [&](unsigned lane) {
    const Mask members = in.members == kZero ? lanes : warp.registers[in.members][lane] & warp.live;
    warp.target(in).values[lane] = result(value, members & lanes, lane);
    if ((members & value.doubt.lanes) != 0) doubt.add(Mask{1} << lane, value.doubt.origin);
    if ((members & ~lanes) != 0) doubt.add(Mask{1} << lane, kUndefined);
  });
  for (unsigned i = 0; i < in.target_count; ++i) warp.target(in, i).doubt.replace(doubt, lanes);
}

void vote(const Instruction& in, Warp& warp, Mask lanes) {
  const Mask truth = warp.source(in, 0).truth();
  combine_lanes(in, warp, lanes, [&](const Register&, Mask members, unsigned) {
    const Mask yes = truth & members;
    const Mask answers[] = {yes == members, yes != 0, yes == members || yes == 0, yes};
    return answers[in.mode];
  });
}

void match(const Instruction& in, Warp& warp, Mask lanes) {
  const Integer t(in.type);
  combine_lanes(in, warp, lanes, [&](const Register& value, Mask members, unsigned lane) {
    Mask same = 0;
    for_each_lane(
        members, [&](unsigned other) { same |= Mask{t(value[other]) == t(value[lane])} << other; });
    warp.target(in, 1).values[lane] = same == members;
    return in.mode == kAny || same == members ? same : 0;
  });
}

void reduce_lanes(const Instruction& in, Warp& warp, Mask lanes) {
  combine_lanes(in, warp, lanes, [&](const Register& value, Mask members, unsigned lane) {
    std::uint64_t total = value[lane];
    for_each_lane(members & ~(Mask{1} << lane), [&](unsigned other) {
      total = reduce(static_cast<Reduction>(in.mode), in.type, total, value[other]);
    });
    return total;
  });
}

void elect(const Instruction& in, Warp& warp, Mask lanes) {
  combine_lanes(in, warp, lanes, [&](const Register&, Mask members, unsigned lane) {
    const unsigned leader = std::countr_zero(members);
    warp.target(in, 1).values[lane] = lane == leader;
    return leader;
  });
}

void active_mask(const Instruction& in, Warp& warp, Mask lanes) {
  assign(warp.target(in), lanes, [&](unsigned) { return lanes; });
}

void yield(const Instruction& /*in*/, Warp& warp, Mask /*lanes*/) { warp.yields = true; }

// With .sync, the last operand names the lanes that take part.
void take_collective_operands(Decoder& decoder, std::size_t sources) {
  Instruction& in = decoder.instruction;
  const bool synchronises = decoder.take("sync");
  in.type = decoder.take_type();
  decoder.take_operands(sources + (synchronises ? 1 : 0), in.type == kPredicate ? kB32 : in.type);
  if (synchronises) in.members = in.sources[--in.source_count];
  in.kind = Instruction::Kind::kCollective;
}

}  // namespace

bool decode_collective(Decoder& decoder) {
  Instruction& in = decoder.instruction;
  const std::string_view opcode = decoder.opcode();
  if (opcode == "shfl") {
    in.mode = decoder.take_required({"up", "down", "bfly", "idx"});
    in.run = shuffle;
    take_collective_operands(decoder, 3);
  } else if (opcode == "vote" || opcode == "match") {
    in.mode = decoder.take_required({"all", "any", "uni", "ballot"});
    in.run = opcode == "vote" ? vote : match;
    take_collective_operands(decoder, 1);
  } else if (opcode == "redux") {
    in.mode = static_cast<std::uint32_t>(take_reduction(decoder));
    in.run = reduce_lanes;
    take_collective_operands(decoder, 1);
  } else if (opcode == "elect") {
    decoder.take_required({"sync"});
    decoder.take_operands(1, kB32);
    in.members = in.sources[0];
    in.kind = Instruction::Kind::kCollective;
    in.run = elect;
  } else if (opcode == "activemask") {
    decoder.take_operands(0, decoder.take_type());
    in.run = active_mask;
  } else if (opcode == "nanosleep") {
    decoder.take_type();
    in.run = yield;
  } else {
    return false;
  }
  return true;
}

bool decode_barrier(Decoder& decoder) {
  if (decoder.opcode() != "bar" && decoder.opcode() != "barrier") return false;
  Instruction& in = decoder.instruction;
  decoder.ignore({"cta", "aligned"});
  if (decoder.take("warp")) {
    decoder.take_required({"sync"});
    decoder.expect_operands(1, 1);
    in.kind = Instruction::Kind::kCollective;
    in.members = decoder.source(decoder.operand(0), kB32);
    in.run = do_nothing;
    return true;
  }
  if (decoder.has("cluster")) decoder.refuse();
  const unsigned form = decoder.take_required({"sync", "arrive", "red"});
  in.kind = form == 1 ? Instruction::Kind::kArrive : Instruction::Kind::kBarrier;
  const std::size_t first = form == 2 ? 1 : 0;  // bar.red d, number, [threads,] vote
  decoder.expect_operands(2 * first + 1, 2 * first + 2);
  const bool counts = decoder.operand_count() == 2 * first + 2;
  in.add_source(decoder.source(decoder.operand(first), kB32));
  in.add_source(counts ? decoder.source(decoder.operand(first + 1), kB32) : kZero);
  if (form == 2) {
    in.mode = decoder.take_required({"popc", "and", "or"});
    decoder.take_type();
    in.add_target(decoder.target(decoder.operand(0)));
    in.add_source(decoder.source(decoder.operand(decoder.operand_count() - 1), kPredicate));
  }
  return true;
}

}  // namespace spatter::ptx

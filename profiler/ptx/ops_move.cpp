// mov in all its forms, and conversions between state spaces and generic addresses.

#include <algorithm>

#include "profiler/ptx/addressing.hpp"
#include "profiler/ptx/decoder.hpp"

namespace spatter::ptx {
namespace {

// Clocks run fast, so that a kernel which waits for some microseconds is soon done.
constexpr std::uint64_t kTicksPerInstruction = 64;

void move(const Instruction& in, Warp& warp, Mask lanes) {
  const Register& a = warp.source(in, 0);
  assign(warp.target(in), lanes, [&](unsigned lane) { return a[lane]; });
}

void pack(const Instruction& in, Warp& warp, Mask lanes) {
  const unsigned bits = in.type.bits() / in.source_count;
  for_each_lane(lanes, [&](unsigned lane) {
    std::uint64_t whole = 0;
    for (unsigned i = 0; i < in.source_count; ++i) {
      whole |= (warp.source(in, i)[lane] & ((std::uint64_t{1} << bits) - 1)) << bits * i;
    }
    warp.target(in).values[lane] = whole;
  });
}

void unpack(const Instruction& in, Warp& warp, Mask lanes) {
  const unsigned bits = in.type.bits() / in.target_count;
  for_each_lane(lanes, [&](unsigned lane) {
    const std::uint64_t whole = warp.source(in, 0)[lane];
    for (unsigned i = 0; i < in.target_count; ++i)
      warp.target(in, i).values[lane] = whole >> bits * i;
  });
}

// A clock if `mode` is set; otherwise the multiprocessor's number, or their count, in `offset`.
void read_hardware(const Instruction& in, Warp& warp, Mask lanes) {
  const std::uint64_t ticks = warp.block.work.warp_instructions * kTicksPerInstruction;
  assign(warp.target(in), lanes, [&](unsigned) { return in.mode != 0 ? ticks : in.offset; });
  warp.target(in).doubt.replace({lanes, kHardware}, lanes);
}

bool decode_hardware_register(Decoder& decoder) {
  Instruction& in = decoder.instruction;
  const std::string_view name = decoder.operand(1).name;
  in.mode =
      name == "%clock" || name == "%clock64" || name == "%globaltimer" || name == "%globaltimer_lo";
  if (in.mode == 0 && name != "%smid" && name != "%nsmid") return false;
  in.offset = name == "%nsmid";
  in.kind = Instruction::Kind::kEffect;
  in.run = read_hardware;
  in.add_target(decoder.target(decoder.operand(0)));
  return true;
}

void decode_mov(Decoder& decoder) {
  Instruction& in = decoder.instruction;
  in.type = decoder.take_type();
  decoder.expect_operands(2, 2);
  if (decode_hardware_register(decoder)) return;
  const auto targets = decoder.elements(0);
  const auto sources = decoder.elements(1);
  const std::size_t parts = targets.size() * sources.size();
  if (std::min(targets.size(), sources.size()) != 1 || (parts != 1 && parts != 2 && parts != 4)) {
    decoder.refuse("its vectors have the wrong length");
  }
  const Type part{in.type.kind, static_cast<std::uint8_t>(in.type.bytes / sources.size())};
  for (const Operand& target : targets) in.add_target(decoder.target(target));
  for (const Operand& source : sources)
    in.add_source(decoder.source(source, parts == 1 ? in.type : part));
  in.run = parts == 1 ? move : sources.size() > 1 ? pack : unpack;
  if (parts == 1) in.flow = Instruction::Flow::kMove;
}

void to_generic(const Instruction& in, Warp& warp, Mask lanes) {
  const Register& a = warp.source(in, 0);
  assign(warp.target(in), lanes, [&](unsigned lane) { return generic_address(in.space, a[lane]); });
}

void from_generic(const Instruction& in, Warp& warp, Mask lanes) {
  const Register& a = warp.source(in, 0);
  assign(warp.target(in), lanes,
         [&](unsigned lane) { return a[lane] - generic_address(in.space, 0); });
}

void is_in_space(const Instruction& in, Warp& warp, Mask lanes) {
  for_each_lane(lanes, [&](unsigned lane) {
    const std::uint64_t address = warp.source(in, 0)[lane];
    const Buffer* buffer = warp.block.memory.find(address);
    warp.target(in).values[lane] =
        buffer != nullptr ? in.space == (buffer->is_constant ? Space::kConstant : Space::kGlobal)
                          : is_windowed(in.space) &&
                                address >> kZoneBits == generic_address(in.space, 0) >> kZoneBits;
  });
}

}  // namespace

bool decode_move(Decoder& decoder) {
  Instruction& in = decoder.instruction;
  if (decoder.opcode() == "mov") {
    decode_mov(decoder);
  } else if (decoder.opcode() == "cvta") {
    in.run = decoder.take("to") ? from_generic : to_generic;
    in.space = decoder.take_space();
    in.flow = in.space == Space::kGlobal ? Instruction::Flow::kToGlobal : Instruction::Flow::kMove;
    decoder.take_operands(1, decoder.take_type());
  } else if (decoder.opcode() == "isspacep") {
    in.run = is_in_space;
    in.space = decoder.take_space();
    decoder.take_operands(1, kB64);
  } else {
    return false;
  }
  return true;
}

}  // namespace spatter::ptx

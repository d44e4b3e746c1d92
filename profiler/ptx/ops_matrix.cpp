// ldmatrix and stmatrix, which move 8 x 8 matrices of 16-bit elements between shared memory and a
// warp's registers. Lane 8m + r gives the address of row r of matrix m. Lane 4r + c holds elements
// 2c and 2c + 1 of row r, or with .trans of column r.

#include "profiler/ptx/addressing.hpp"
#include "profiler/ptx/decoder.hpp"

namespace spatter::ptx {
namespace {

constexpr unsigned kRows = 8;
constexpr unsigned kElementBytes = 2;
constexpr unsigned kRowBytes = kRows * kElementBytes;

// The rows that one instruction reaches. Its `mode` says whether they are transposed.
class Matrices {
 public:
  Matrices(const Instruction& in, Warp& warp, Mask lanes, Access access, unsigned count)
      : is_transposed_(in.mode != 0) {
    if (lanes != kAllLanes) {
      warp.fault(in, std::countr_zero(lanes), Fault::Kind::kTrap,
                 "it needs all 32 lanes of the warp");
    }
    const Mask givers = kAllLanes >> (kWarpSize - kRows * count);
    Accessor accessor(in, warp, givers, access, kRowBytes);
    for_each_lane(givers, [&](unsigned lane) { rows_[lane] = accessor.at(lane, kRowBytes); });
    accessor.report(givers, kRowBytes, kElementBytes);
  }

  // What the low (0) or high (1) half of a lane's register stands for.
  Cell element(unsigned matrix, unsigned lane, unsigned half) const {
    unsigned row = lane / 4;
    unsigned column = 2 * (lane % 4) + half;
    if (is_transposed_) std::swap(row, column);
    return rows_[kRows * matrix + row] + std::uint64_t{kElementBytes} * column;
  }

 private:
  bool is_transposed_;
  std::array<Cell, kWarpSize> rows_{};
};

void load_matrices(const Instruction& in, Warp& warp, Mask lanes) {
  const Matrices matrices(in, warp, lanes, Access::kLoad, in.target_count);
  const Doubt address = warp.source(in, 0).doubt;
  for (unsigned m = 0; m < in.target_count; ++m) {
    Doubt doubt;
    if ((address.lanes >> kRows * m & 0xff) != 0) doubt.add(lanes, address.origin);
    for_each_lane(lanes, [&](unsigned lane) {
      const Cell low = matrices.element(m, lane, 0);
      const Cell high = matrices.element(m, lane, 1);
      warp.target(in, m).values[lane] = low.read(kElementBytes) | high.read(kElementBytes) << 16;
      doubt.add(Mask{1} << lane, combine(low.origin(kElementBytes), high.origin(kElementBytes)));
    });
    warp.target(in, m).doubt.replace(doubt, lanes);
  }
}

void store_matrices(const Instruction& in, Warp& warp, Mask lanes) {
  const unsigned count = in.source_count - 1;
  const Matrices matrices(in, warp, lanes, Access::kStore, count);
  for (unsigned m = 0; m < count; ++m) {
    const Register& value = warp.source(in, 1 + m);
    for_each_lane(lanes, [&](unsigned lane) {
      for (const unsigned half : {0, 1}) {
        matrices.element(m, lane, half)
            .write(value[lane] >> 16 * half, value.doubt.of(lane), kElementBytes);
      }
    });
  }
}

}  // namespace

bool decode_matrix(Decoder& decoder) {
  const bool loads = decoder.opcode() == "ldmatrix";
  if (!loads && decoder.opcode() != "stmatrix") return false;
  Instruction& in = decoder.instruction;
  decoder.ignore({"sync", "aligned"});
  if (!decoder.take("m8n8") || !decoder.take("b16"))
    decoder.refuse("its matrices are not 8 x 8 elements of 16 bits");
  const unsigned count = 1U << decoder.take_required({"x1", "x2", "x4"});
  in.mode = decoder.take("trans");
  decoder.expect_operands(2, 2);
  const auto values = decoder.elements(loads ? 0 : 1);
  if (values.size() != count) decoder.refuse("its vector has the wrong length");
  decoder.take_address(decoder.operand(loads ? 1 : 0), decoder.take_space());
  for (const Operand& value : values) {
    if (loads) {
      in.add_target(decoder.target(value));
    } else {
      in.add_source(decoder.source(value, kB32));
    }
  }
  in.kind = Instruction::Kind::kCollective;
  in.members = decoder.storage.literal(kAllLanes);
  in.flow = Instruction::Flow::kUpdate;
  in.run = loads ? load_matrices : store_matrices;
  return true;
}

}  // namespace spatter::ptx

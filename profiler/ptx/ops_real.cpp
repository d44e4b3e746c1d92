// Floating-point arithmetic. The approximate instructions get the host library's results, which
// lie within the errors that PTX allows but may differ from a GPU's in the last bits.

#include <cmath>
#include <limits>
#include <type_traits>

#include "profiler/ptx/decoder.hpp"
#include "profiler/ptx/warp.hpp"

namespace spatter::ptx {
namespace {

template <class Real>
using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

template <class Real, class Formula>
std::uint64_t on_bits(std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  const auto real = [](std::uint64_t bits) {
    return std::bit_cast<Real>(static_cast<Bits<Real>>(bits));
  };
  return std::bit_cast<Bits<Real>>(static_cast<Real>(Formula()(real(a), real(b), real(c))));
}

template <class Real, class Formula>
void run_plain(const Instruction& in, Warp& warp, Mask lanes) {
  const Register& a = warp.source(in, 0);
  const Register& b = warp.source(in, 1);
  const Register& c = warp.source(in, 2);
  assign(warp.target(in), lanes,
         [&](unsigned i) { return on_bits<Real, Formula>(a[i], b[i], c[i]); });
}

struct Forms {
  using OnBits = std::uint64_t (*)(std::uint64_t, std::uint64_t, std::uint64_t);
  Handler plain_single;
  Handler plain_double;
  OnBits on_single;
  OnBits on_double;
};

template <class Formula>
constexpr Forms forms(Formula /*formula*/) {
  return {run_plain<float, Formula>, run_plain<double, Formula>, on_bits<float, Formula>,
          on_bits<double, Formula>};
}

// A NaN loses to a number, and -0 is less than +0.
template <class Real>
Real least(Real a, Real b) {
  return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}

template <class Real>
Real unless_nan(Real a, Real b, Real result) {
  return std::isunordered(a, b) ? std::numeric_limits<Real>::quiet_NaN() : result;
}

struct Operation {
  std::string_view opcode;
  std::string_view modifier;
  unsigned sources;
  Forms forms;
};

#define FORMULA(expression) \
  forms([](auto a, [[maybe_unused]] auto b, [[maybe_unused]] auto c) { return expression; })

constexpr Forms kFusedMultiplyAdd = FORMULA(std::fma(a, b, c));

constexpr Operation kOperations[] = {
    {"add", "", 2, FORMULA(a + b)},
    {"sub", "", 2, FORMULA(a - b)},
    {"mul", "", 2, FORMULA(a* b)},
    {"fma", "", 3, kFusedMultiplyAdd},
    {"mad", "", 3, kFusedMultiplyAdd},
    {"div", "", 2, FORMULA(a / b)},
    {"abs", "", 1, FORMULA(std::fabs(a))},
    {"neg", "", 1, FORMULA(-a)},
    {"copysign", "", 2, FORMULA(std::copysign(b, a))},
    {"min", "NaN", 2, FORMULA(unless_nan(a, b, least(a, b)))},
    {"min", "", 2, FORMULA(least(a, b))},
    {"max", "NaN", 2, FORMULA(unless_nan(a, b, -least(-a, -b)))},
    {"max", "", 2, FORMULA(-least(-a, -b))},
    {"rcp", "", 1, FORMULA(1 / a)},
    {"sqrt", "", 1, FORMULA(std::sqrt(a))},
    {"rsqrt", "", 1, FORMULA(1 / std::sqrt(static_cast<double>(a)))},
    {"sin", "", 1, FORMULA(std::sin(a))},
    {"cos", "", 1, FORMULA(std::cos(a))},
    {"tanh", "", 1, FORMULA(std::tanh(a))},
    {"lg2", "", 1, FORMULA(std::log2(a))},
    {"ex2", "", 1, FORMULA(std::exp2(a))},
};

#undef FORMULA

#ifdef __x86_64__
// A baseline x86-64 build calls the C library for every fma, which was a fifth of a GEMM's time.
template <class Real>
[[gnu::target("fma"), gnu::flatten]] void run_native_fma(const Instruction& in, Warp& warp,
                                                         Mask lanes) {
  const auto formula = [](Real a, Real b, Real c) { return std::fma(a, b, c); };
  run_plain<Real, decltype(formula)>(in, warp, lanes);
}
#endif

Handler plain_handler(const Operation& operation, Type type) {
#ifdef __x86_64__
  if (operation.opcode == "fma" && __builtin_cpu_supports("fma")) {
    return type == kF32 ? run_native_fma<float> : run_native_fma<double>;
  }
#endif
  return type == kF32 ? operation.forms.plain_single : operation.forms.plain_double;
}

std::uint64_t compute_element(const Instruction& in, std::array<std::uint64_t, 3> x) {
  const Forms& forms = kOperations[in.mode].forms;
  const Type type = in.type;
  for (std::uint64_t& bits : x) {
    if (in.flush) bits = flush_subnormal(bits, type);
    if (type.is_half()) bits = encode_real(decode_real(bits, type), kF64);
  }
  std::uint64_t result = (type == kF32 ? forms.on_single : forms.on_double)(x[0], x[1], x[2]);
  if (type.is_half()) result = encode_real(decode_real(result, kF64), type);
  if (in.saturate) result = encode_real(saturate(decode_real(result, type)), type);
  return in.flush ? flush_subnormal(result, type) : result;
}

// For halves, and for any rounding, flushing or saturation. `mode` is the row of kOperations.
void run_general(const Instruction& in, Warp& warp, Mask lanes) {
  const RoundingScope rounding(in.rounding);
  for_each_lane(lanes, [&](unsigned lane) {
    const auto element = [&](unsigned shift) {
      return compute_element(in,
                             {warp.source(in, 0)[lane] >> shift, warp.source(in, 1)[lane] >> shift,
                              warp.source(in, 2)[lane] >> shift});
    };
    warp.target(in).values[lane] =
        in.type.packed ? (element(0) & 0xffff) | element(16) << 16 : element(0);
  });
}

}  // namespace

bool decode_real_arithmetic(Decoder& decoder) {
  if (!decoder.has_real_type()) return false;
  for (const Operation& operation : kOperations) {
    if (operation.opcode != decoder.opcode()) continue;
    if (!operation.modifier.empty() && !decoder.take(operation.modifier)) continue;
    Instruction& in = decoder.instruction;
    in.type = decoder.take_type();
    decoder.take_real_modifiers();
    decoder.ignore({"approx", "full"});
    decoder.take_operands(operation.sources, in.type);
    in.mode = &operation - kOperations;
    const bool plain =
        !in.type.is_half() && !in.flush && !in.saturate && in.rounding == Rounding::kNearest;
    in.run = plain ? plain_handler(operation, in.type) : run_general;
    return true;
  }
  return false;
}

}  // namespace spatter::ptx

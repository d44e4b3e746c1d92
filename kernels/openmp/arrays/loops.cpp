#include "kernels/openmp/arrays/loops.hpp"

#include <utility>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/openmp/arrays/loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace spatter::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// A formula is written once, over `d`: a whole vector in the loop, and one lane in its tail.
// It touches each array once for each vector, as a compiler's own vectorised loop would.
template <class Formula>
void sweep(const ArrayOperands& arrays, Index begin, Index end) {
  const ArrayOperands a = arrays;
  const hn::ScalableTag<double> vector;
  const auto lanes = static_cast<Index>(hn::Lanes(vector));
  Index c = begin;
  for (; c + lanes <= end; c += lanes) Formula::at(vector, a, c);
  for (; c < end; ++c) Formula::at(hn::CappedTag<double, 1>(), a, c);
}

template <class V>
HWY_INLINE V dot(V ax, V ay, V az, V bx, V by, V bz) {
  return hn::MulAdd(ax, bx, hn::MulAdd(ay, by, hn::Mul(az, bz)));
}

template <int Inputs>
struct VectorAdd {
  template <class D>
  static HWY_INLINE void at(D d, const ArrayOperands& a, Index c) {
    auto sum = hn::LoadU(d, a.in[0] + c);
#pragma GCC unroll 32
    for (int k = 1; k < Inputs; ++k) sum = hn::Add(sum, hn::LoadU(d, a.in[k] + c));
    hn::StoreU(hn::Add(hn::LoadU(d, a.out[0] + c), sum), d, a.out[0] + c);
  }
};

struct ConvectiveFlux {
  template <class D>
  static HWY_INLINE void at(D d, const ArrayOperands& a, Index c) {
    const auto in = [&](int k) HWY_ATTR { return hn::LoadU(d, a.in[k] + c); };
    const auto half = hn::Set(d, 0.5);
    const auto sx = in(10), sy = in(11), sz = in(12);
    const auto area_gamma = hn::Mul(dot(sx, sy, sz, sx, sy, sz), hn::Set(d, kHeatRatio));
    const auto rho_l = in(0), u_l = in(1), v_l = in(2), w_l = in(3), p_l = in(4);
    const auto rho_r = in(5), u_r = in(6), v_r = in(7), w_r = in(8), p_r = in(9);
    const auto through_l = dot(u_l, v_l, w_l, sx, sy, sz);
    const auto through_r = dot(u_r, v_r, w_r, sx, sy, sz);
    const auto wave =
        hn::Max(hn::Add(hn::Abs(through_l), hn::Sqrt(hn::Div(hn::Mul(area_gamma, p_l), rho_l))),
                hn::Add(hn::Abs(through_r), hn::Sqrt(hn::Div(hn::Mul(area_gamma, p_r), rho_r))));
    // flux = from_l x (left state) + from_r x (right state) + the pressure's part
    const auto from_l = hn::Mul(half, hn::Add(through_l, wave));
    const auto from_r = hn::Mul(half, hn::Sub(through_r, wave));
    const auto mass_l = hn::Mul(from_l, rho_l);
    const auto mass_r = hn::Mul(from_r, rho_r);
    const auto p = hn::Mul(half, hn::Add(p_l, p_r));
    hn::StoreU(hn::Add(mass_l, mass_r), d, a.out[0] + c);
    hn::StoreU(dot(mass_l, mass_r, p, u_l, u_r, sx), d, a.out[1] + c);
    hn::StoreU(dot(mass_l, mass_r, p, v_l, v_r, sy), d, a.out[2] + c);
    hn::StoreU(dot(mass_l, mass_r, p, w_l, w_r, sz), d, a.out[3] + c);
    const auto kinetic = hn::MulAdd(mass_l, dot(u_l, v_l, w_l, u_l, v_l, w_l),
                                    hn::Mul(mass_r, dot(u_r, v_r, w_r, u_r, v_r, w_r)));
    const auto internal = hn::MulAdd(from_l, p_l, hn::Mul(from_r, p_r));
    const auto work = hn::MulAdd(through_l, p_l, hn::Mul(through_r, p_r));
    hn::StoreU(dot(kinetic, work, internal, half, half, hn::Set(d, 1 / (kHeatRatio - 1))), d,
               a.out[4] + c);
  }
};

struct ViscousFlux {
  template <class D>
  static HWY_INLINE void at(D d, const ArrayOperands& a, Index c) {
    const auto in = [&](int k) HWY_ATTR { return hn::LoadU(d, a.in[k] + c); };
    const auto mu = in(15);
    const auto sx = hn::Mul(mu, in(16)), sy = hn::Mul(mu, in(17)), sz = hn::Mul(mu, in(18));
    const auto ux = in(3), vy = in(7), wz = in(11);
    const auto two = hn::Set(d, 2.0);
    const auto bulk = hn::Mul(hn::Set(d, -2.0 / 3), hn::Add(ux, hn::Add(vy, wz)));
    const auto xy = hn::Add(in(4), in(6)), xz = hn::Add(in(5), in(9)), yz = hn::Add(in(8), in(10));
    const auto fx = dot(hn::MulAdd(two, ux, bulk), xy, xz, sx, sy, sz);
    const auto fy = dot(xy, hn::MulAdd(two, vy, bulk), yz, sx, sy, sz);
    const auto fz = dot(xz, yz, hn::MulAdd(two, wz, bulk), sx, sy, sz);
    const auto heat = dot(in(12), in(13), in(14), sx, sy, sz);
    const auto work = dot(in(0), in(1), in(2), fx, fy, fz);
    hn::StoreU(fx, d, a.out[0] + c);
    hn::StoreU(fy, d, a.out[1] + c);
    hn::StoreU(fz, d, a.out[2] + c);
    hn::StoreU(hn::MulAdd(hn::Set(d, kConductivity), heat, work), d, a.out[3] + c);
  }
};

struct Muscl {
  template <class V>
  static HWY_INLINE V minmod(V x, V y, V zero) {
    return hn::Max(hn::Min(x, y), hn::Min(hn::Max(x, y), zero));  // the median of x, y and 0
  }

  template <class D>
  static HWY_INLINE void at(D d, const ArrayOperands& a, Index c) {
    const Index plane = a.n * a.n;
    const auto half = hn::Set(d, 0.5);
#pragma GCC unroll 5
    for (int q = 0; q < 5; ++q) {
      const double* cell = a.in[q] + c;
      const auto left = hn::LoadU(d, cell);
      const auto right = hn::LoadU(d, cell + plane);
      const auto across = hn::Sub(right, left);
      const auto slope_l = minmod(hn::Sub(left, hn::LoadU(d, cell - plane)), across, hn::Zero(d));
      const auto slope_r =
          minmod(hn::Sub(hn::LoadU(d, cell + 2 * plane), right), across, hn::Zero(d));
      hn::StoreU(hn::MulAdd(half, slope_l, left), d, a.out[q] + c);
      hn::StoreU(hn::NegMulAdd(half, slope_r, right), d, a.out[5 + q] + c);
    }
  }
};

struct FaceValues {
  template <class D>
  static HWY_INLINE void at(D d, const ArrayOperands& a, Index c) {
    const Index plane = a.n * a.n;
#pragma GCC unroll 4
    for (int q = 0; q < 4; ++q) {
      const double* cell = a.in[q] + c;
      const auto both = [&](Index offset) HWY_ATTR {
        return hn::Add(hn::LoadU(d, cell + offset), hn::LoadU(d, cell + offset + plane));
      };
      const auto left = hn::LoadU(d, cell);
      const auto right = hn::LoadU(d, cell + plane);
      const auto along_rows = hn::Sub(both(a.n), both(-a.n));
      const auto along_row = hn::Sub(both(1), both(-1));
      hn::StoreU(hn::Mul(hn::Set(d, 0.5), hn::Add(left, right)), d, a.out[4 * q] + c);
      hn::StoreU(hn::Sub(right, left), d, a.out[4 * q + 1] + c);
      hn::StoreU(hn::Mul(hn::Set(d, 0.25), along_rows), d, a.out[4 * q + 2] + c);
      hn::StoreU(hn::Mul(hn::Set(d, 0.25), along_row), d, a.out[4 * q + 3] + c);
    }
  }
};

template <int... Fewer>
ArrayLoop vector_add_loop(int inputs, std::integer_sequence<int, Fewer...> /*counts*/) {
  constexpr std::array<ArrayLoop, sizeof...(Fewer)> kLoops = {sweep<VectorAdd<Fewer + 1>>...};
  return kLoops.at(inputs - 1);
}

ArrayLoop choose_loop(std::string_view kernel, int inputs) {
  if (kernel == "CFlux") return sweep<ConvectiveFlux>;
  if (kernel == "VFlux") return sweep<ViscousFlux>;
  if (kernel == "Muscl") return sweep<Muscl>;
  if (kernel == "CFaceV") return sweep<FaceValues>;
  if (kernel != "VectorAdd") throw std::logic_error(std::string(kernel) + " has no loop");
  return vector_add_loop(inputs, std::make_integer_sequence<int, kMostFields - 1>());
}

}  // namespace spatter::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spatter {

HWY_EXPORT(choose_loop);

ArrayLoop array_loop(std::string_view kernel, int inputs) {
  return HWY_DYNAMIC_DISPATCH(choose_loop)(kernel, inputs);
}

}  // namespace spatter
#endif

#include "kernels/arrays/arrays.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "text/number.hpp"

namespace spatter {
namespace {

Index cube(Index n) { return checked_multiply(checked_multiply(n, n), n); }
GridRegion whole_cube(Index n) { return {cube(n), 0, cube(n)}; }

void vector_add(const InputReader& in, int inputs, Index /*n*/, std::span<double> out) {
  out[0] = 0;
  for (int array = 0; array < inputs; ++array) out[0] += in(array, 0);
}

// Rusanov's flux for the Euler equations. In: density, velocity and pressure on the left, the same
// on the right, and the face's area vector.
void convective_flux(const InputReader& in, int /*inputs*/, Index /*n*/, std::span<double> out) {
  const double area = std::hypot(in(10, 0), in(11, 0), in(12, 0));
  std::array<std::array<double, 5>, 2> state{};
  std::array<std::array<double, 5>, 2> flux{};
  double fastest_wave = 0;
  for (int side = 0; side < 2; ++side) {
    const double density = in(5 * side, 0);
    const double pressure = in(5 * side + 4, 0);
    double through = 0;
    state[side][0] = density;
    state[side][4] = pressure / (kHeatRatio - 1);
    for (int axis = 0; axis < 3; ++axis) {
      const double speed = in(5 * side + 1 + axis, 0);
      through += speed * in(10 + axis, 0);
      state[side][1 + axis] = density * speed;
      state[side][4] += density * speed * speed / 2;
      flux[side][1 + axis] = pressure * in(10 + axis, 0);
    }
    flux[side][4] = pressure * through;
    for (int q = 0; q < 5; ++q) flux[side][q] += state[side][q] * through;
    fastest_wave = std::max(fastest_wave,
                            std::abs(through) + area * std::sqrt(kHeatRatio * pressure / density));
  }
  for (int q = 0; q < 5; ++q) {
    out[q] = (flux[0][q] + flux[1][q] - fastest_wave * (state[1][q] - state[0][q])) / 2;
  }
}

// Newtonian stress and Fourier's law. In: velocity, its nine derivatives, the temperature's three,
// the viscosity, and the area vector.
void viscous_flux(const InputReader& in, int /*inputs*/, Index /*n*/, std::span<double> out) {
  const auto derivative = [&](int component, int axis) { return in(3 + 3 * component + axis, 0); };
  const double viscosity = in(15, 0);
  const double divergence = derivative(0, 0) + derivative(1, 1) + derivative(2, 2);
  out[3] = 0;
  for (int a = 0; a < 3; ++a) {
    out[a] = 0;
    for (int b = 0; b < 3; ++b) {
      const double strain = derivative(a, b) + derivative(b, a) - (a == b ? divergence * 2 / 3 : 0);
      out[a] += viscosity * strain * in(16 + b, 0);
    }
    out[3] += out[a] * in(a, 0) + kConductivity * viscosity * in(12 + a, 0) * in(16 + a, 0);
  }
}

// Five variables on both sides of the face between two planes, with the minmod limiter.
void muscl(const InputReader& in, int inputs, Index n, std::span<double> out) {
  for (int q = 0; q < inputs; ++q) {
    for (Index side = 0; side < 2; ++side) {
      const double centre = in(q, side * n * n);
      const double behind = centre - in(q, (side - 1) * n * n);
      const double ahead = in(q, (side + 1) * n * n) - centre;
      const double slope = behind * ahead <= 0                  ? 0
                           : std::abs(behind) < std::abs(ahead) ? behind
                                                                : ahead;
      out[side * inputs + q] = centre + (side == 0 ? slope : -slope) / 2;
    }
  }
}

// Velocity and temperature on the face between two planes, each with its three derivatives.
void face_values(const InputReader& in, int inputs, Index n, std::span<double> out) {
  for (int q = 0; q < inputs; ++q) {
    const auto on_face = [&](Index offset) { return (in(q, offset) + in(q, offset + n * n)) / 2; };
    out[4 * q] = on_face(0);
    out[4 * q + 1] = in(q, n * n) - in(q, 0);
    out[4 * q + 2] = (on_face(n) - on_face(-n)) / 2;
    out[4 * q + 3] = (on_face(1) - on_face(-1)) / 2;
  }
}

Index same(Index n) { return n; }
GridRegion whole_line(Index n) { return {n, 0, n}; }
GridRegion inner_planes(Index n) { return {cube(n), n * n, (n - 3) * n * n}; }
GridRegion inner_faces(Index n) { return {cube(n), n + 1, n - 2, n - 2, n - 1, n, n * n}; }
Index all_but_corners(Index n) { return n * (n * n - 4); }

}  // namespace

const std::vector<ArrayKernel>& array_kernels() {
  static const std::vector<ArrayKernel> kernels = {
      {{"VectorAdd", {}, Effect::kAdds}, false, 0, 1, whole_line, same, vector_add},
      {{"CFlux"}, true, 13, 5, whole_cube, cube, convective_flux},
      {{"VFlux"}, true, 19, 4, whole_cube, cube, viscous_flux},
      {{"Muscl"}, true, 5, 10, inner_planes, cube, muscl},
      {{"CFaceV"}, true, 4, 16, inner_faces, all_but_corners, face_values},
  };
  return kernels;
}

}  // namespace spatter

#pragma once

// Compiled for both the device and the host, whose results must agree to the bit.

#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define SPATTER_BOTH_SIDES __host__ __device__ __noinline__
#else
#define SPATTER_BOTH_SIDES inline
#endif

struct Mixture {
  std::uint64_t bits;
  double real;
  std::int16_t small;
  std::uint8_t rounds;
};

SPATTER_BOTH_SIDES Mixture stir(Mixture m, std::uint64_t x) {
  const auto low = static_cast<std::int32_t>(x);
  const auto count = static_cast<unsigned>(x >> 59);
  switch ((x >> 40) % 10) {
    case 0:
      m.bits += x / (m.bits % 1000 + 1);
      break;
    case 1:
      m.bits ^= static_cast<std::uint64_t>(low % 37 + low / 7);
      break;
    case 2:
      m.bits = m.bits << count | m.bits >> 1 >> (63 - count);
      break;
    case 3:
      m.bits += static_cast<std::int64_t>(low >> count) * m.small;
      break;
    case 4:
      m.small = static_cast<std::int16_t>(m.small * static_cast<std::int8_t>(x) + 1);
      break;
    case 5:
      m.real = std::sqrt(std::fabs(m.real)) + low;
      break;
    case 6:
      m.real = std::fma(m.real, 0.25, static_cast<double>(static_cast<float>(low) / 3));
      break;
    case 7:
      m.bits -= static_cast<std::int64_t>(std::floor(m.real / 5));
      break;
    case 8:
      m.bits += low < m.small ? x / 1000003 : static_cast<std::uint32_t>(x) / 11;
      break;
    default:
      m.bits = (m.bits & 0xff00ff) * 0x9e3779b97f4a7c15 + (m.real > 0);
  }
  return m;
}

SPATTER_BOTH_SIDES std::uint64_t mix(Mixture m, std::uint64_t x) {
  std::uint32_t history[8] = {};
  for (unsigned round = 0; round < m.rounds + x % 5; ++round) {
    x = x * 6364136223846793005 + 1442695040888963407;
    if (x >> 61 == 0) continue;
    m = stir(m, x);
    history[x >> 61] += static_cast<std::uint32_t>(m.bits);
  }
  return m.bits + history[m.bits % 8] + m.small + static_cast<std::int64_t>(m.real);
}

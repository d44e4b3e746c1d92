#include "patterns/shuffle.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace spatter {
namespace {

// A batch of partners is drawn before any is swapped, so that their cache misses overlap.
void fisher_yates(std::span<std::int64_t> values, std::mt19937_64& random) {
  std::array<std::int64_t*, 64> partners{};
  for (std::size_t left = values.size(); left > 1;) {
    const std::size_t batch = std::min(partners.size(), left - 1);
    for (std::size_t i = 0; i < batch; ++i) {
      partners[i] = &values[draw_below(left - i, random)];
      __builtin_prefetch(partners[i]);
    }
    for (std::size_t i = 0; i < batch; ++i) std::swap(values[--left], *partners[i]);
  }
}

}  // namespace

// Lemire's multiply-and-reject method: unbiased, and almost never divides.
std::int64_t draw_below(std::uint64_t bound, std::mt19937_64& random) {
  __extension__ using Wide = unsigned __int128;
  for (;;) {
    const Wide product = Wide{random()} * bound;
    const auto low = static_cast<std::uint64_t>(product);
    if (low >= bound || low >= -bound % bound) return static_cast<std::int64_t>(product >> 64);
  }
}

void shuffle_some(std::span<std::int64_t> values, int percent, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const std::size_t wanted = values.size() * percent / 100;
  if (wanted == values.size()) return fisher_yates(values, random);

  // Selection sampling: every set of `wanted` positions is equally likely.
  std::vector<bool> chosen(values.size());
  std::vector<std::int64_t> picked;
  picked.reserve(wanted);
  for (std::size_t i = 0; picked.size() < wanted; ++i) {
    chosen[i] =
        draw_below(values.size() - i, random) < static_cast<std::int64_t>(wanted - picked.size());
    if (chosen[i]) picked.push_back(values[i]);
  }
  fisher_yates(picked, random);
  for (std::size_t i = 0, next = 0; next < wanted; ++i) {
    if (chosen[i]) values[i] = picked[next++];
  }
}

std::vector<std::int64_t> draw_many(std::int64_t count, std::int64_t bound, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<std::int64_t> draws(count);
  for (std::int64_t& draw : draws) draw = draw_below(bound, random);
  return draws;
}

}  // namespace spatter

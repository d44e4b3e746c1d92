#include "patterns/reorder/numbering.hpp"

namespace spatter {
namespace {

// `key_of` takes a value to a number below `keys`.
template <class KeyOf>
Numbering number_through_table(std::span<const Index> list, std::size_t keys, const KeyOf& key_of) {
  constexpr std::uint32_t kUnseen = UINT32_MAX;
  std::vector<std::uint32_t> table(keys, kUnseen);
  Numbering numbering;
  numbering.numbers.reserve(list.size());
  for (const Index value : list) {
    std::uint32_t& number = table[key_of(value)];
    if (number == kUnseen) {
      number = numbering.values.size();
      numbering.values.push_back(value);
    }
    numbering.numbers.push_back(number);
  }
  return numbering;
}

}  // namespace

Numbering number_by_first_use(std::span<const Index> list) {
  constexpr std::uint64_t kMostKeysForAValue = 16;
  const auto [least, most] = std::ranges::minmax(list);
  const auto above_least = [least = static_cast<std::uint64_t>(least)](Index value) {
    return static_cast<std::uint64_t>(value) - least;
  };
  if (above_least(most) < kMostKeysForAValue * list.size())
    return number_through_table(list, above_least(most) + 1, above_least);
  std::vector<Index> distinct(list.begin(), list.end());
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  return number_through_table(list, distinct.size(), [&](Index value) {
    return std::ranges::lower_bound(distinct, value) - distinct.begin();
  });
}

}  // namespace spatter

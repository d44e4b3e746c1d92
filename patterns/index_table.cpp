#include "patterns/index_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "patterns/input_error.hpp"
#include "patterns/number.hpp"
#include "patterns/text.hpp"

namespace spatter {
namespace {

// A number comes before a name, since pandas calls unnamed columns 0, 1, 2.
Index column_position(const std::string& wanted, const std::vector<std::string>& names,
                      Index count) {
  if (wanted.find_first_not_of("0123456789") == std::string::npos) {
    return at_place(fmt::format("--column (of {}, counted from 1)", count),
                    [&] { return parse_integer(wanted, 1, count) - 1; });
  }
  if (names.empty()) {
    throw InputError(fmt::format("--column: the columns have no names, so give a number, not {}",
                                 in_quotes(wanted)));
  }
  const bool is_exact = std::ranges::count(names, wanted) > 0;
  const auto matches = [&](const std::string& name) {
    return is_exact ? name == wanted : lower_case(name) == lower_case(wanted);
  };
  const auto found = std::ranges::find_if(names, matches);
  if (found == names.end()) {
    throw InputError(
        fmt::format("--column: {} is none of {}", in_quotes(wanted), quoted_list(names)));
  }
  if (std::ranges::count_if(names, matches) > 1)
    throw InputError(
        fmt::format("--column: several are called {}; give a number", in_quotes(wanted)));
  return found - names.begin();
}

// Padding is one negative value among indices that are not, or the largest of its integer type.
std::optional<Index> likely_fill(const IndexTable& table) {
  if (table.indices.empty()) return {};
  const auto [lowest, highest] = std::ranges::minmax(table.indices);
  const auto is_other_negative = [low = lowest](Index index) { return index < 0 && index != low; };
  if (lowest < 0 && highest >= 0 && std::ranges::none_of(table.indices, is_other_negative))
    return lowest;
  if (highest == INT32_MAX || highest == UINT32_MAX || highest == INT64_MAX) return highest;
  return {};
}

}  // namespace

void require_room(Index indices) {
  if (indices > kMostIndices) {
    throw InputError(fmt::format("the file is past the limit of {} indices", kMostIndices));
  }
}

std::vector<Index> column_positions(const std::vector<std::string>& wanted,
                                    const std::vector<std::string>& names, Index count) {
  std::vector<Index> positions;
  positions.reserve(wanted.size());
  for (const std::string& column : wanted)
    positions.push_back(column_position(column, names, count));
  return positions;
}

Index drop_fills(IndexTable& table, const std::vector<Index>& fills) {
  const auto is_fill = [&](Index index) { return std::ranges::find(fills, index) != fills.end(); };
  std::vector<Index> starts;
  std::vector<Index> numbers;
  const bool has_padded_rows = table.row_length > 1 && !fills.empty();
  for (Index at = 0, kept = 0, row = -1; has_padded_rows && at < std::ssize(table.indices); ++at) {
    if (is_fill(table.indices[at])) continue;
    if (std::exchange(row, at / table.row_length) != at / table.row_length) {
      starts.push_back(kept);
      numbers.push_back(row);
    }
    ++kept;
  }
  const auto dropped = static_cast<Index>(std::erase_if(table.indices, is_fill));
  if (dropped > 0) {
    table.row_length = 0;
    table.row_starts = IndexList(std::move(starts));
    table.row_numbers = IndexList(std::move(numbers));
  }
  if (const auto fill = dropped == 0 ? likely_fill(table) : std::nullopt) {
    table.warnings.push_back(
        fmt::format("{0} is read as an index, but looks like padding; --fill={0} drops it", *fill));
  }
  return dropped;
}

std::string describe_range(Index count, Index lowest, Index highest) {
  if (count == 1) return fmt::format("1 index, {}", lowest);
  return fmt::format("{} indices from {} to {}", count, lowest, highest);
}

void name_the_file(Reading& reading, std::string_view file) {
  const std::string place = printable(file) + ": ";
  reading.summary.insert(0, place);
  for (std::string& warning : reading.warnings) warning.insert(0, place);
}

}  // namespace spatter

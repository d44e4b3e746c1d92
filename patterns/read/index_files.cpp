#include "patterns/read/index_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <cstring>
#include <utility>

#include "patterns/npy.hpp"

namespace spatter {
namespace {

template <class Stored>
void decode(std::string_view bytes, bool big_endian, std::vector<Index>& indices) {
  const bool is_swapped = big_endian != (std::endian::native == std::endian::big);
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(Stored)) {
    Stored value;
    std::memcpy(&value, &bytes[at], sizeof value);
    if (is_swapped) value = boost::endian::endian_reverse(value);
    if (!std::in_range<Index>(value))
      throw InputError(fmt::format("the index {} overflows 63 bits", value));
    indices.push_back(static_cast<Index>(value));
  }
}

template <class Signed>
auto decoder(char kind) {
  return kind == 'u' ? decode<std::make_unsigned_t<Signed>> : decode<Signed>;
}

std::vector<Index> read_items(InputFile& file, const NpyHeader& type) {
  constexpr Index kMostOnTrust = Index{1} << 25;
  const auto size = static_cast<std::size_t>(type.item_bytes);
  const auto append = size == 8   ? decoder<std::int64_t>(type.kind)
                      : size == 4 ? decoder<std::int32_t>(type.kind)
                      : size == 2 ? decoder<std::int16_t>(type.kind)
                                  : decoder<std::int8_t>(type.kind);
  std::vector<Index> indices;
  indices.reserve(std::min(type.items, kMostOnTrust));
  for (std::string_view rest; !(rest = file.peek(size)).empty(); file.skip(rest.size())) {
    if (rest.size() < size) {
      throw InputError(fmt::format(
          "the file ends within index {}{}", indices.size(),
          rest.size() == 4 && type.data_offset == 0 ? "; if they are 32-bit, name it .i32" : ""));
    }
    rest.remove_suffix(rest.size() % size);
    require_room(static_cast<Index>(indices.size() + rest.size() / size));
    append(rest, type.big_endian, indices);
  }
  return indices;
}

// Read in pairs, 32-bit indices give numbers whose two halves are of like size. True 64-bit indices
// beyond 2^32 have low halves that run much higher.
bool looks_32_bit(const std::vector<Index>& indices) {
  constexpr Index kLike = 16;
  Index low = 0;
  Index high = 0;
  std::size_t large = 0;
  for (const Index index : indices) {
    low = std::max<Index>(low, static_cast<std::uint32_t>(index));
    high = std::max(high, index >> 32);
    large += index >> 32 > 0 ? 1 : 0;
  }
  return 2 * large >= indices.size() && low > 0 && low <= kLike * high && high <= kLike * low;
}

// Fortran puts each record between two 32-bit copies of its length in bytes.
void drop_record_markers(std::vector<Index>& indices, int bytes) {
  const auto word = [&](Index at) -> std::uint64_t {
    return static_cast<std::uint32_t>(bytes == 4 ? indices[at] : indices[at / 2] >> 32 * (at % 2));
  };
  const Index words = std::ssize(indices) * bytes / 4;
  Index records = 0;
  for (Index at = 0; at < words; ++records) {
    const Index last = at + 1 + static_cast<Index>(word(at) / 4);
    if (word(at) == 0 || word(at) % 4 != 0 || last >= words || word(last) != word(at)) return;
    at = last + 1;
  }
  if (records > 1) {
    throw InputError(
        fmt::format("it is {} records of an unformatted Fortran file; write only the indices, or "
                    "give --as=list "
                    "if it is not",
                    records));
  }
  const Index count = (words - 2) * 4 / bytes;
  for (Index i = 0; i < count; ++i)
    indices[i] =
        bytes == 4 ? indices[i + 1] : static_cast<Index>(word(2 * i + 1) | word(2 * i + 2) << 32);
  indices.resize(count);
}

// From an array whose first index runs fastest.
std::vector<Index> in_logical_order(const std::vector<Index>& stored, std::vector<Index> shape) {
  std::erase(shape, 1);
  std::vector<Index> ordered(stored.size());
  for (Index at = 0; at < std::ssize(stored); ++at) {
    Index place = 0;
    Index rest = at;
    for (const Index extent : shape) {
      place = place * extent + rest % extent;
      rest /= extent;
    }
    ordered[place] = stored[at];
  }
  return ordered;
}

IndexTable columns_of(const IndexTable& whole, const std::vector<std::string>& wanted) {
  const std::vector<Index> chosen = column_positions(wanted, {}, whole.columns);
  IndexTable table{{}, whole.stored_bytes, whole.rows, std::ssize(chosen)};
  require_room(table.rows * table.columns);
  for (Index row = 0; row < whole.rows; ++row) {
    for (const Index column : chosen)
      table.indices.push_back(whole.indices[row * whole.columns + column]);
  }
  return table;
}

}  // namespace

IndexTable read_raw_indices(InputFile& file, Meaning meaning) {
  const std::string extension = file.extension();
  const int bytes = raw_index_bytes(extension);
  IndexTable table{.indices = read_items(file, {.item_bytes = bytes}), .stored_bytes = bytes};
  if (meaning != Meaning::kList) drop_record_markers(table.indices, bytes);
  if (bytes == 8 && extension != ".i64" && looks_32_bit(table.indices)) {
    throw InputError(
        "its indices look 32-bit, not 64-bit: name it .i32, or .i64 if they really are 64-bit");
  }
  return table;
}

IndexTable read_npy_indices(InputFile& file, const std::vector<std::string>& columns) {
  const NpyHeader header = parse_npy_header(file.peek(InputFile::kWindow));
  if (header.kind == 'b')
    throw InputError("the array is a mask of booleans; save np.flatnonzero(mask), its indices");
  if ((header.kind != 'i' && header.kind != 'u') || 8 % header.item_bytes != 0) {
    throw InputError(
        "the array does not hold integers; if its numbers are indices, save .astype('int64')");
  }
  require_room(header.items);
  file.skip(header.data_offset);
  IndexTable table{.indices = read_items(file, header),
                   .stored_bytes = static_cast<int>(header.item_bytes)};
  if (std::ssize(table.indices) != header.items) {
    throw InputError(fmt::format("the header promises {} indices, but the file holds {}",
                                 header.items, table.indices.size()));
  }
  if (!columns.empty() && header.shape.size() != 2)
    throw InputError(
        fmt::format("--column needs an array of 2 dimensions, not {}", header.shape.size()));
  if (header.shape.size() < 2 || header.items == 0) return table;
  table.columns = header.shape.back();
  table.rows = header.items / table.columns;
  if (header.fortran_order) table.indices = in_logical_order(table.indices, header.shape);
  if (!columns.empty()) return columns_of(table, columns);
  return table;
}

}  // namespace spatter

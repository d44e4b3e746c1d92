#include "patterns/index_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "patterns/npy.hpp"
#include "patterns/number.hpp"

namespace spatter {
namespace {

Index decode(std::string_view bytes, const NpyHeader& type) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value =
        value << 8 | static_cast<unsigned char>(bytes[type.big_endian ? i : bytes.size() - 1 - i]);
  }
  if (type.kind == 'u') {
    if (value > INT64_MAX) throw InputError(fmt::format("the index {} overflows 63 bits", value));
    return static_cast<Index>(value);
  }
  const auto unused = 64 - 8 * bytes.size();
  return static_cast<Index>(value << unused) >> unused;
}

std::vector<Index> read_items(InputFile& file, const NpyHeader& type) {
  const auto size = static_cast<std::size_t>(type.item_bytes);
  std::vector<Index> indices;
  for (std::string_view rest; !(rest = file.peek(size)).empty(); file.skip(size)) {
    if (rest.size() < size) {
      throw InputError(fmt::format("the file ends within index {}", indices.size()));
    }
    require_room(std::ssize(indices) + 1);
    indices.push_back(decode(rest.substr(0, size), type));
  }
  return indices;
}

bool separates(char c) {
  return c == ',' || c == ';' || c == '#' || static_cast<unsigned char>(c) <= ' ';
}

}  // namespace

void require_room(Index indices) {
  if (indices > kMostIndices) {
    throw InputError(fmt::format("the file is past the limit of {} indices", kMostIndices));
  }
}

std::vector<Index> read_raw_indices(InputFile& file) {
  NpyHeader type;
  type.item_bytes = sizeof(Index);
  return read_items(file, type);
}

std::vector<Index> read_npy_indices(InputFile& file) {
  const NpyHeader header = parse_npy_header(file.peek(InputFile::kWindow));
  if ((header.kind != 'i' && header.kind != 'u') || header.item_bytes > 8) {
    throw InputError("the array does not hold integers; convert it with .astype('int64')");
  }
  require_room(header.items);
  file.skip(header.data_offset);
  std::vector<Index> indices = read_items(file, header);
  if (std::ssize(indices) != header.items) {
    throw InputError(fmt::format("the header promises {} indices, but the file holds {}",
                                 header.items, indices.size()));
  }
  return indices;
}

std::vector<Index> read_text_indices(InputFile& file) {
  constexpr std::size_t kLongestNumber = 256;
  std::vector<Index> indices;
  Index line = 1;
  bool in_comment = false;
  try {
    for (std::string_view rest; !(rest = file.peek(kLongestNumber)).empty();) {
      if (in_comment || separates(rest[0])) {
        const bool ends_line = rest[0] == '\n' || (rest[0] == '\r' && !rest.starts_with("\r\n"));
        in_comment = !ends_line && (in_comment || rest[0] == '#');
        line += ends_line ? 1 : 0;
        file.skip(1);
        continue;
      }
      rest = rest.substr(0, kLongestNumber);
      const std::size_t length = std::ranges::find_if(rest, separates) - rest.begin();
      if (length == kLongestNumber)
        throw InputError("a number is past the limit of 255 characters");
      require_room(std::ssize(indices) + 1);
      indices.push_back(parse_integer(rest.substr(0, length)));
      file.skip(length);
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("line {}: {}", line, error.what()));
  }
  return indices;
}

}  // namespace spatter

#include "patterns/npy.hpp"

#include <fmt/format.h>

#include <bit>

#include "text/input_error.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kLongestHeader = 65536;

// What follows `'key':` in the header's Python dictionary.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t at = header.find(key);
  const std::size_t colon = header.find(':', at);
  if (colon == std::string_view::npos) {
    throw InputError(fmt::format("the .npy header has no '{}'", key));
  }
  return trimmed(header.substr(colon + 1));
}

void read_type(std::string_view value, NpyHeader& header) {
  const std::string_view type = value.substr(0, value.find_first_of("'\"", 1));
  if (type.size() < 4 || std::string_view("<>|=").find(type[1]) == std::string_view::npos ||
      std::string_view("biufc").find(type[2]) == std::string_view::npos) {
    throw InputError("the .npy array does not hold plain numbers");
  }
  header.big_endian = type[1] == '>';
  header.kind = type[2];
  header.item_bytes =
      at_place("the .npy type", [&] { return parse_integer(type.substr(3), 1, 32); });
}

void read_shape(std::string_view value, NpyHeader& header) {
  const std::size_t close = value.find(')');
  if (!value.starts_with('(') || close == std::string_view::npos) {
    throw InputError("the .npy shape is not a tuple");
  }
  header.items = 1;
  at_place("the .npy shape", [&] {
    for (const std::string_view field : split(value.substr(1, close - 1), ',')) {
      if (field.empty()) continue;
      header.shape.push_back(parse_integer(field, 0));
      header.items = checked_multiply(header.items, header.shape.back());
    }
    checked_multiply(header.items, header.item_bytes);
  });
}

}  // namespace

bool is_npy(std::string_view file_start) { return file_start.starts_with(kMagic); }

NpyHeader parse_npy_header(std::string_view file_start) {
  if (!is_npy(file_start) || file_start.size() < 12) throw InputError("not a .npy file");
  const std::size_t start = file_start[6] == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t i = start; i > 8; --i) {
    length = length << 8 | static_cast<unsigned char>(file_start[i - 1]);
  }
  if (length > kLongestHeader) throw InputError("the .npy header is past the limit of 64 KiB");
  if (start + length > file_start.size()) throw InputError("the .npy header is cut short");

  const std::string_view text = file_start.substr(start, length);
  NpyHeader header;
  header.data_offset = static_cast<std::int64_t>(start + length);
  header.fortran_order = value_of(text, "fortran_order").starts_with("True");
  read_type(value_of(text, "descr"), header);
  read_shape(value_of(text, "shape"), header);
  return header;
}

template <class Integer>
static void write_integers(std::ostream& out, std::span<const Integer> values) {
  constexpr char kHeaderBytes = 118;  // so that the data start at 128
  const std::string header = fmt::format(
      "{{'descr': '{}i{}', 'fortran_order': False, 'shape': ({},), }}",
      std::endian::native == std::endian::little ? '<' : '>', sizeof(Integer), values.size());
  out << kMagic << '\1' << '\0' << kHeaderBytes << '\0'
      << fmt::format("{:<{}}\n", header, kHeaderBytes - 1);
  out.write(reinterpret_cast<const char*>(values.data()),
            static_cast<std::streamsize>(values.size_bytes()));
}

void write_npy(std::ostream& out, std::span<const std::int32_t> values) {
  write_integers(out, values);
}

void write_npy(std::ostream& out, std::span<const std::int64_t> values) {
  write_integers(out, values);
}

}  // namespace spatter

#pragma once

#include <cstdint>
#include <ostream>
#include <span>
#include <string_view>
#include <vector>

namespace spatter {

/// The header of a NumPy .npy file of plain numbers.
struct NpyHeader {
  char kind = 'i';  ///< NumPy's letter: b, i, u, f or c
  std::int64_t item_bytes = 0;
  bool big_endian = false;
  bool fortran_order = false;
  std::vector<std::int64_t> shape = {};
  std::int64_t items = 0;
  std::int64_t data_offset = 0;
};

bool is_npy(std::string_view file_start);

/// `file_start` must hold the whole header, which is at most 64 KiB. Throws InputError.
NpyHeader parse_npy_header(std::string_view file_start);

/// A list of integers, as a whole .npy file.
void write_npy(std::ostream& out, std::span<const std::int32_t> values);
void write_npy(std::ostream& out, std::span<const std::int64_t> values);

}  // namespace spatter

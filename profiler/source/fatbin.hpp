#pragma once

// What nvcc embeds in an object file: PTX and machine code, for each architecture. NVIDIA does not
// document the layout, so every step is checked, and a surprise is an InputError.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "patterns/read/input_file.hpp"

namespace spatter::profiler {

/// It points into its fatbin.
struct FatbinEntry {
  enum class Kind : std::uint16_t { kPtx = 1, kCubin = 2 };

  Kind kind;
  unsigned architecture;  ///< 80 for sm_80.
  std::string_view header;
  std::string_view payload;

  /// The text or the ELF file, whether it is stored plain, or packed with zstd or LZ4.
  std::string unpacked() const;
};

/// The whole fatbin that starts at `start` in a running program.
std::string_view fatbin_at(const void* start);

std::vector<FatbinEntry> entries_of(std::string_view fatbin);

/// The registers that a thread of each kernel takes, by the kernel's symbol.
std::map<std::string, int> registers_in(std::string_view cubin);

/// Skips to the next fatbin of a file; false if there is none.
bool skip_to_fatbin(InputFile& file);

/// The PTX of every fatbin in an executable, library, archive or object file, one module after
/// another. Stops once it has more than `most_bytes`.
std::string embedded_ptx(InputFile& file, std::size_t most_bytes);

}  // namespace spatter::profiler

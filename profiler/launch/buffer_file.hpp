#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "patterns/npy.hpp"

namespace spatter::profiler {

struct BufferFile {
  std::vector<std::uint8_t> bytes;
  std::optional<NpyHeader> npy;
};

/// The data of a .npy file as it is stored, or all of a raw one. Throws InputError for over
/// `most_bytes`, and for text or an archive, which would pass for nonsense numbers.
BufferFile read_buffer_file(const std::filesystem::path& path, std::uint64_t most_bytes);

}  // namespace spatter::profiler

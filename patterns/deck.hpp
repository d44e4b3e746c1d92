#pragma once

#include <filesystem>
#include <vector>

#include "patterns/entry.hpp"
#include "patterns/index_table.hpp"

namespace spatter {

inline constexpr std::size_t kMostEntries = 100'000;

/// Reads a JSON deck of any Spatter dialect, or a bare list of indices (raw, NumPy, JSON or text),
/// which becomes one entry that is played once. Any of them may be packed.
/// Throws InputError, naming the file and the place.
std::vector<Entry> read_deck(const std::filesystem::path& path, const Selection& selection = {},
                             Reading* reading = nullptr);

/// The entry that plays `indices` once.
Entry entry_of_list(std::vector<Index> indices);

}  // namespace spatter

#pragma once

#include <filesystem>
#include <vector>

#include "patterns/read/entry.hpp"
#include "patterns/read/index_table.hpp"

namespace spatter {

inline constexpr std::size_t kMostEntries = 100'000;

/// Reads a JSON deck of any Spatter dialect, or an .npz that holds one beside its lists, or a bare
/// list of indices (raw, NumPy, JSON or text), or a table of pairs, which becomes one entry that is
/// played once. Any of them may be packed.
/// Throws InputError, naming the file and the place.
std::vector<Entry> read_deck(const std::filesystem::path& path, const Selection& selection = {},
                             Reading* reading = nullptr);

/// The entry of one bare list, or of two that are the sources and the targets of pairs.
Entry read_lists(const std::vector<std::filesystem::path>& paths, Selection selection,
                 Reading& reading);

/// A bare list in any of its formats, or a SciPy matrix's `indptr`. Throws InputError.
IndexList read_offsets(const std::filesystem::path& path);

/// The entry that plays `indices` once. `stored_bytes` is as in Reading.
Entry entry_of_list(std::vector<Index> indices, int stored_bytes);

}  // namespace spatter

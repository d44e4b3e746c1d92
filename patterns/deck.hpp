#pragma once

#include <filesystem>
#include <vector>

#include "patterns/entry.hpp"

namespace spatter {

inline constexpr std::size_t kMostEntries = 100'000;

/// Reads a JSON deck of any Spatter dialect, or a bare list of indices (.sbin, .npy, JSON or
/// text), which becomes one entry that is played once. Any of them may be gzipped.
/// Throws InputError, naming the file and the place.
std::vector<Entry> read_deck(const std::filesystem::path& path);

/// The entry that plays `indices` once.
Entry entry_of_list(std::vector<Index> indices);

}  // namespace spatter

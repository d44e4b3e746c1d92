#pragma once

#include <filesystem>

#include "harness/cases/case.hpp"

// The reorderings that --explain tries, for users to apply to their own data.
namespace spatter::explain {

/// Each case, and after it its `sort` and `renumber` rows.
std::vector<Case> with_reorderings(const std::vector<Case>& cases);

/// Writes each permutation as a .npy file in `folder`, which it makes. Returns the files. Throws
/// InputError if two patterns would have the same file.
std::vector<std::filesystem::path> export_permutations(const std::filesystem::path& folder,
                                                       const std::vector<Case>& cases);

}  // namespace spatter::explain

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tracer/loops/loops.hpp"

namespace spatter::tracer {

/// The `top` busiest rows that are irregular or strided, and then a few that are contiguous.
/// The lines of a function that make one side of an entry share a row.
std::string table_of_sites(const std::vector<Access>& accesses, const std::vector<Loop>& loops,
                           Word top);

/// A line for each busy site whose steps changed far more often after its first sweep than in it.
std::string changed_patterns(const std::vector<Access>& accesses);

/// Shares are of `run_seconds`, or without it of `accesses`.
std::string table_of_entries(const std::vector<Loop>& loops, const std::vector<Access>& accesses,
                             std::optional<double> run_seconds);

}  // namespace spatter::tracer

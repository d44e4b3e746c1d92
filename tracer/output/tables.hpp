#pragma once

#include <string>
#include <vector>

#include "tracer/output/deck.hpp"

namespace spatter::tracer {

/// The `top` busiest rows that are irregular or strided, and then a few that are contiguous.
/// The lines of a function that make one side of an entry share a row.
std::string table_of_sites(const std::vector<Access>& accesses, const std::vector<Entry>& entries,
                           Word top);

std::string table_of_entries(const std::vector<Entry>& entries,
                             const std::vector<Access>& accesses);

}  // namespace spatter::tracer

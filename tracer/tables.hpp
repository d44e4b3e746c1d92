#pragma once

#include <string>
#include <vector>

#include "tracer/deck.hpp"

namespace spatter::tracer {

/// The `top` busiest lines that are irregular or strided, and then a few that are contiguous.
std::string table_of_sites(const std::vector<Access>& accesses, Word top);

std::string table_of_entries(const std::vector<Entry>& entries,
                             const std::vector<Access>& accesses);

}  // namespace spatter::tracer

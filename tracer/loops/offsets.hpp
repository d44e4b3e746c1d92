#pragma once

#include <cstdint>
#include <vector>

#include "tracer/loops/entries.hpp"

namespace spatter::tracer {

/// Where each row of a sum or a chain starts in `indices`, and where the last one ends. They must
/// have been made with the entry's marker.
std::vector<std::int64_t> offsets_of(const Entry& entry, const Indices& indices);

}  // namespace spatter::tracer
